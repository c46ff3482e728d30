import { column, primaryKey, table } from '../platform/database/table.ts';

/** A row for each serving process. It is renewed while the process runs. */
export const replicas = table('replicas', {
  id: primaryKey(column.string(36)),
  /** Its host's name and its port. */
  name: column.string(300),
  key_id: column.string(),
  /** What must be the same on every replica, by the name that an operator knows it by. */
  traits: column.json<Record<string, string>>(),
  seen_at: column.time(),
});
