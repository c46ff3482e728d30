import type { CronJob } from '../job.ts';

export const CRON_JOBS: CronJob[] = [];
