import type { CronJob } from '../job.ts';
import { advisories } from './advisories.ts';
import { autoResolve } from './auto-resolve.ts';
import { reconcile } from './reconcile.ts';
import { retention } from './retention.ts';
import { tokenExpiry } from './token-expiry.ts';

export const CRON_JOBS: CronJob[] = [advisories, autoResolve, reconcile, retention, tokenExpiry];
