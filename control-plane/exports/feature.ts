import type { Feature } from '../platform/feature.ts';
import { dataExports } from './tables.ts';
import { expire } from '../platform/database/retention.ts';
import { exportJob } from './job.ts';
import { exportRoutes } from './routes.ts';

export const exportsFeature: Feature = {
  name: 'Exports',
  description: "All of an organisation's data, in a signed archive that anyone can verify offline.",
  routes: exportRoutes,
  jobs: [exportJob],
  retention: [expire(dataExports, { by: 'finished_at', org: 'org_id' })],
};
