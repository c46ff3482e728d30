import type { Migration } from '../database/migrate.ts';
import { core } from './0001-core.ts';

export const MIGRATIONS: Migration[] = [core];
