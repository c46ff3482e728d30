import type { Feature } from '../feature.ts';
import { tokens } from '../migrations/0001-core.ts';
import { jobs } from '../migrations/0002-jobs.ts';
import { expire } from '../retention/rule.ts';
import { listJobs, requestRun } from './routes.ts';

export const jobsFeature: Feature = {
  name: 'Jobs',
  routes: [listJobs, requestRun],
  retention: [
    expire(jobs, { by: 'failed_at', org: null, days: 30 }),
    expire(tokens, { by: 'expires_at', org: 'org_id', days: 30 }),
  ],
};
