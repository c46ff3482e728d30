import type { Actor } from '../../plugin/registry/actor.ts';
import type { Action, Surface } from '../../plugin/registry/request.ts';
import type { Migration } from '../database/migrate.ts';
import { column, nullable, table } from '../database/table.ts';
import type { Decision } from '../registry/gate.ts';

/** Both databases end every index with the id, so each of these gives a filter's rows in the order of a page. */
const byTime = (...fields: string[]) => ({ fields: ['org_id', ...fields, 'occurred_ms'] });

export const accessEvents = table(
  'access_events',
  {
    id: column.id(),
    org_id: column.integer(),
    /** As it was at the time. */
    org_slug: column.string(64),
    occurred_ms: column.integer(),
    surface: column.string<Surface>(8),
    type: column.string(32),
    name: column.string(),
    /** The name with `.` and `_` as `-`, so that one look-up also finds a PyPI package under any spelling. */
    name_key: column.string(),
    version: column.string(),
    file: column.string(),
    digest: column.string(),
    action: column.string<Action>(16),
    actor_type: column.string<Actor['type']>(16),
    actor_id: nullable(column.integer()),
    actor_login: nullable(column.string()),
    /** The login in lower case, or `-` for no one. */
    actor_key: column.string(),
    client_ip: column.string(64),
    user_agent: column.string(256),
    method: column.string(16),
    status: column.integer(),
    bytes: nullable(column.integer()),
    decision: column.string<Decision>(16),
    decision_reason: nullable(column.string()),
  },
  [
    { fields: ['org_id', 'id'] },
    byTime(),
    byTime('name_key', 'version'),
    ...['name_key', 'version', 'actor_key', 'client_ip', 'decision', 'action', 'type'].map((field) => byTime(field)),
  ],
);

/** The batches that have been stored, so that one whose file outlives a crash is not stored again. */
export const accessBatches = table(
  'access_batches',
  { id: column.id(), name: column.string(64), stored_at: column.time() },
  [{ fields: ['name'], unique: true }, { fields: ['stored_at'] }],
);

export const accessLogMigration: Migration = { name: '0007-access-log', tables: [accessEvents, accessBatches] };
