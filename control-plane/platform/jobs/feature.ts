import type { Feature } from '../feature.ts';
import { keyedRequestExpiry } from '../http/idempotency.ts';
import { jobs } from '../tables.ts';
import { expire } from '../database/retention.ts';
import { listJobs, requestRun } from './routes.ts';

export const jobsFeature: Feature = {
  name: 'Jobs',
  routes: [listJobs, requestRun],
  retention: [keyedRequestExpiry, expire(jobs, { by: 'failed_at', org: null, days: 30 })],
};
