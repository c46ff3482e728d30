import type { Migration } from './migration.ts';
import { column, nullable, table } from '../table.ts';

const byTime = (...fields: string[]) => ({ fields: ['org_id', ...fields, 'occurred_ms'] });

export const accessEvents = table(
  'access_events',
  {
    id: column.id(),
    org_id: column.integer(),
    org_slug: column.string(64),
    occurred_ms: column.integer(),
    surface: column.string(8),
    type: column.string(32),
    name: column.string(),
    name_key: column.string(),
    version: column.string(),
    file: column.string(),
    digest: column.string(),
    action: column.string(16),
    actor_type: column.string(16),
    actor_id: nullable(column.integer()),
    actor_login: nullable(column.string()),
    actor_key: column.string(),
    client_ip: column.string(64),
    user_agent: column.string(256),
    method: column.string(16),
    status: column.integer(),
    bytes: nullable(column.integer()),
    decision: column.string(16),
    decision_reason: nullable(column.string()),
  },
  [
    { fields: ['org_id', 'id'] },
    byTime(),
    byTime('name_key', 'version'),
    ...['name_key', 'version', 'actor_key', 'client_ip', 'decision', 'action', 'type'].map((field) => byTime(field)),
  ],
);

const accessBatches = table('access_batches', { id: column.id(), name: column.string(64), stored_at: column.time() }, [
  { fields: ['name'], unique: true },
  { fields: ['stored_at'] },
]);

export const accessLogMigration: Migration = { name: '0007-access-log', tables: [accessEvents, accessBatches] };
