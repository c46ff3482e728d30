import type { Database } from '../database.ts';
import type { Table } from '../table.ts';

/** Frozen history: it declares its tables as they were, imports no area's code, and is never edited once released. */
export interface Migration {
  name: string;
  /** Each is created, or given the columns and indexes that it lacks. */
  tables: Table[];
  /** Changes to stored data. MySQL cannot roll a change of schema back, so this must be safe to run twice. */
  data?: (database: Database) => Promise<void>;
}
