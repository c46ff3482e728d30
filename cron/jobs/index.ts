import type { CronJob } from '../job.ts';
import { retention } from './retention.ts';

export const CRON_JOBS: CronJob[] = [retention];
