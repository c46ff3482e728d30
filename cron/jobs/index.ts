import type { CronJob } from '../job.ts';
import { advisories } from './advisories.ts';
import { autoResolve } from './auto-resolve.ts';
import { dealProtection } from './deal-protection.ts';
import { exportExpiry } from './export-expiry.ts';
import { reconcile } from './reconcile.ts';
import { retention } from './retention.ts';
import { statements } from './statements.ts';
import { tokenExpiry } from './token-expiry.ts';

export const CRON_JOBS: CronJob[] = [
  advisories,
  autoResolve,
  dealProtection,
  exportExpiry,
  reconcile,
  retention,
  statements,
  tokenExpiry,
];
