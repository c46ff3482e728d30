import type { Migration } from '../database/migrate.ts';
import { column, nullable, primaryKey, table, withDefault } from '../database/table.ts';
import type { FederatedIdentity, TokenKind } from '../tokens/principal.ts';
import type { Scope } from '../tokens/scopes.ts';

export const orgs = table('orgs', {
  /** The forge's id. */
  id: primaryKey(column.integer()),
  /** As last seen in the forge, in lower case. Not unique: a name can be given up and taken again. */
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

export const tokens = table(
  'tokens',
  {
    id: column.id(),
    hash: column.string(64),
    kind: column.string<TokenKind>(16),
    name: column.string(100),
    scopes: column.json<Scope[]>(),
    /** Set for a token that acts as a forge user. */
    user_id: nullable(column.integer()),
    /** Set for a token that is confined to one organisation. */
    org_id: nullable(column.integer()),
    oauth_client_id: nullable(column.integer()),
    identity: nullable(column.json<FederatedIdentity>()),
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

/** The head of each chain. Writers take turns by locking its row. */
export const auditChains = table('audit_chains', {
  /** An organisation's id, or 0 for the operator's chain. */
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
