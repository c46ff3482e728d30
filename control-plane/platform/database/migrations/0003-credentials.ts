import type { Migration } from './migration.ts';
import { column, nullable, primaryKey, table } from '../table.ts';

const oauthClients = table(
  'oauth_clients',
  {
    id: column.id(),
    org_id: column.integer(),
    client_id: column.string(64),
    secret_hash: column.string(64),
    name: column.string(100),
    scopes: column.json(),
    created_by: column.string(),
    created_at: column.time(),
    expires_at: column.time(),
    last_used_at: nullable(column.time()),
    revoked_at: nullable(column.time()),
  },
  [{ fields: ['client_id'], unique: true }, { fields: ['org_id'] }],
);

export const ssoProviders = table('sso_providers', {
  org_id: primaryKey(column.integer()),
  protocol: column.string(8),
  issuer: column.string(500),
  client_id: nullable(column.string()),
  encrypted_client_secret: nullable(column.text()),
  sso_url: nullable(column.text()),
  certificates: nullable(column.json()),
  updated_at: column.time(),
});

export const federationRules = table(
  'federation_rules',
  {
    id: column.id(),
    org_id: column.integer(),
    name: column.string(100),
    issuer: column.string(500),
    subject: nullable(column.string()),
    claims: column.json(),
    role: column.string(16),
    repositories: column.json(),
    created_by: column.string(),
    created_at: column.time(),
  },
  [{ fields: ['org_id'] }],
);

export const credentials: Migration = {
  name: '0003-credentials',
  tables: [oauthClients, ssoProviders, federationRules],
};
