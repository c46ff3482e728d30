import type { Migration } from './migration.ts';
import { column, nullable, primaryKey, table, withDefault } from '../table.ts';

const orgs = table('orgs', {
  id: primaryKey(column.integer()),
  slug: column.string(64),
  display_name: column.string(),
  billing_contact: nullable(column.string()),
  retention_days: withDefault(column.integer(), 90),
  legal_hold: withDefault(column.boolean(), false),
  max_pat_lifetime_days: nullable(column.integer()),
  seat_count: withDefault(column.integer(), 0),
  created_at: column.time(),
  deleted_at: nullable(column.time()),
});

const tokens = table(
  'tokens',
  {
    id: column.id(),
    hash: column.string(64),
    kind: column.string(16),
    name: column.string(100),
    scopes: column.json(),
    user_id: nullable(column.integer()),
    org_id: nullable(column.integer()),
    oauth_client_id: nullable(column.integer()),
    identity: nullable(column.json()),
    created_by: column.string(),
    created_at: column.time(),
    expires_at: column.time(),
    last_used_at: nullable(column.time()),
    revoked_at: nullable(column.time()),
  },
  [
    { fields: ['hash'], unique: true },
    { fields: ['user_id'] },
    { fields: ['org_id', 'kind'] },
    { fields: ['oauth_client_id'] },
    { fields: ['expires_at'] },
  ],
);

const auditChains = table('audit_chains', {
  id: primaryKey(column.integer()),
  sequence: column.integer(),
  hash: column.string(64),
});

export const auditEvents = table(
  'audit_events',
  {
    id: column.id(),
    chain_id: column.integer(),
    sequence: column.integer(),
    action: column.string(100),
    actor: column.string(1000),
    fields_json: column.text(),
    created_at: column.time(),
    previous_hash: column.string(64),
    hash: column.string(64),
  },
  [{ fields: ['chain_id', 'sequence'], unique: true }, { fields: ['chain_id', 'created_at'] }],
);

export const core: Migration = { name: '0001-core', tables: [orgs, tokens, auditChains, auditEvents] };
