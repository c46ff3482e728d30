import type { CronJob } from '../job.ts';
import { reconcile } from './reconcile.ts';
import { retention } from './retention.ts';
import { tokenExpiry } from './token-expiry.ts';

export const CRON_JOBS: CronJob[] = [reconcile, retention, tokenExpiry];
