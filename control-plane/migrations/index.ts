import type { Migration } from '../database/migrate.ts';
import { core } from './0001-core.ts';
import { jobsMigration } from './0002-jobs.ts';
import { credentials } from './0003-credentials.ts';

export const MIGRATIONS: Migration[] = [core, jobsMigration, credentials];
