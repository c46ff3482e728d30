import type { Migration } from '../database/migrate.ts';
import { column, nullable, table, withDefault } from '../database/table.ts';

export const keyedRequests = table(
  'keyed_requests',
  {
    id: column.id(),
    /** Of the token's id and the key. */
    key_hash: column.string(64),
    /** Which attempt may make the change. */
    attempt: column.string(36),
    is_applied: withDefault(column.boolean(), false),
    /** The request's digest and the answer, sealed with a key that takes the caller's token to make. */
    sealed_answer: nullable(column.text()),
    started_at: column.time(),
  },
  [{ fields: ['key_hash'], unique: true }, { fields: ['started_at'] }],
);

export const idempotencyMigration: Migration = { name: '0018-idempotency', tables: [keyedRequests] };
