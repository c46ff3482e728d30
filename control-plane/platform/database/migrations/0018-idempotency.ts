import type { Migration } from './migration.ts';
import { column, nullable, table, withDefault } from '../table.ts';

const keyedRequests = table(
  'keyed_requests',
  {
    id: column.id(),
    key_hash: column.string(64),
    attempt: column.string(36),
    is_applied: withDefault(column.boolean(), false),
    sealed_answer: nullable(column.text()),
    started_at: column.time(),
  },
  [{ fields: ['key_hash'], unique: true }, { fields: ['started_at'] }],
);

export const idempotencyMigration: Migration = { name: '0018-idempotency', tables: [keyedRequests] };
