import type { Feature } from '../feature.ts';
import { dataExports } from '../migrations/0016-export-gaps.ts';
import { expire } from '../retention/rule.ts';
import { exportJob } from './job.ts';
import { exportRoutes } from './routes.ts';

export const exportsFeature: Feature = {
  name: 'Exports',
  description: "All of an organisation's data, in a signed archive that anyone can verify offline.",
  routes: exportRoutes,
  jobs: [exportJob],
  retention: [expire(dataExports, { by: 'finished_at', org: 'org_id' })],
};
