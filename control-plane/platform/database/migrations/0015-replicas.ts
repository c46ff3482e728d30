import type { Migration } from './migration.ts';
import { column, primaryKey, table } from '../table.ts';

const replicas = table('replicas', {
  id: primaryKey(column.string(36)),
  name: column.string(300),
  key_id: column.string(),
  traits: column.json(),
  seen_at: column.time(),
});

export const replicasMigration: Migration = { name: '0015-replicas', tables: [replicas] };
