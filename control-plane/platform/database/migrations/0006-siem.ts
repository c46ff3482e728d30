import type { Migration } from './migration.ts';
import { column, nullable, primaryKey, table, withDefault } from '../table.ts';

export const mailMessages = table(
  'mail_messages',
  {
    id: column.id(),
    uuid: column.string(36),
    once_hash: nullable(column.string(64)),
    status: column.string(8),
    encrypted_content: nullable(column.text()),
    created_at: column.time(),
    finished_at: nullable(column.time()),
  },
  [{ fields: ['uuid'], unique: true }, { fields: ['once_hash'], unique: true }, { fields: ['finished_at'] }],
);

const siemEndpoints = table(
  'siem_endpoints',
  {
    id: column.id(),
    org_id: column.integer(),
    name: nullable(column.string(100)),
    url: column.text(),
    encrypted_secret: column.text(),
    encrypted_authorization: nullable(column.text()),
    format: column.string(16),
    action_prefixes: column.json(),
    include_access_log: column.boolean(),
    active: column.boolean(),
    positions: column.json(),
    delivered_events: withDefault(column.integer(), 0),
    last_delivered_at: nullable(column.time()),
    failures: withDefault(column.integer(), 0),
    failing_since: nullable(column.time()),
    last_error: nullable(column.text()),
    next_attempt_at: nullable(column.time()),
    created_by: column.string(),
    created_at: column.time(),
    updated_at: column.time(),
  },
  [{ fields: ['org_id'] }],
);

const siemTurns = table('siem_turns', { org_id: primaryKey(column.integer()) });

export const siem: Migration = { name: '0006-siem', tables: [mailMessages, siemEndpoints, siemTurns] };
