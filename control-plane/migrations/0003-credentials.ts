import type { Role } from '../../plugin/directory.ts';
import type { Migration } from '../database/migrate.ts';
import { column, nullable, primaryKey, table } from '../database/table.ts';
import type { Scope } from '../tokens/scopes.ts';

export const oauthClients = table(
  'oauth_clients',
  {
    id: column.id(),
    org_id: column.integer(),
    client_id: column.string(64),
    secret_hash: column.string(64),
    name: column.string(100),
    scopes: column.json<Scope[]>(),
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
  protocol: column.string<'oidc' | 'saml'>(8),
  /** The OIDC issuer, or the SAML provider's entity id. */
  issuer: column.string(500),
  client_id: nullable(column.string()),
  encrypted_client_secret: nullable(column.text()),
  sso_url: nullable(column.text()),
  /** In PEM. */
  certificates: nullable(column.json<string[]>()),
  updated_at: column.time(),
});

export const federationRules = table(
  'federation_rules',
  {
    id: column.id(),
    org_id: column.integer(),
    name: column.string(100),
    /** A provider's issuer, or `runner` for ours, whose address moves with the site's. */
    issuer: column.string(500),
    subject: nullable(column.string()),
    claims: column.json<Record<string, string>>(),
    role: column.string<Role>(16),
    repositories: column.json<{ id: number; name: string; permission: 'read' | 'write' }[]>(),
    created_by: column.string(),
    created_at: column.time(),
  },
  [{ fields: ['org_id'] }],
);

export const credentials: Migration = {
  name: '0003-credentials',
  tables: [oauthClients, ssoProviders, federationRules],
};
