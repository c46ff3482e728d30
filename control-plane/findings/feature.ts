import type { Feature } from '../feature.ts';
import { findings, scans } from '../migrations/0009-findings.ts';
import { expire } from '../retention/rule.ts';
import { FINDINGS_ROUTES } from './routes.ts';
import { commitStatus } from './status.ts';
import { AUTO_RESOLVE } from './terms.ts';

export const findingsFeature: Feature = {
  name: 'Findings',
  routes: FINDINGS_ROUTES,
  jobs: [commitStatus],
  retention: [
    // A person's dismissal is kept, for the day that the finding returns.
    expire(findings, { by: 'cleared_at', org: 'org_id', where: { dismissed_by: AUTO_RESOLVE } }),
    expire(scans, { by: 'created_at', org: 'org_id', where: { digest: null } }),
  ],
};
