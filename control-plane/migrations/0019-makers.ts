import type { Migration } from '../database/migrate.ts';
import { column, extended, nullable, table } from '../database/table.ts';
import type { Scope } from '../tokens/scopes.ts';
import { federationRules as firstRules, ssoProviders as firstProviders } from './0003-credentials.ts';

/** What the token that made a provider or a rule could do. Null on those made before this was kept. */
export interface Warrant {
  scopes: Scope[];
  /** Set when that token could make no lasting credential: what it granted then ends with it. */
  tokenId?: number;
}

export const ssoProviders = extended(firstProviders, { warrant: nullable(column.json<Warrant>()) });

export const federationRules = extended(firstRules, {
  warrant: nullable(column.json<Warrant>()),
  images: nullable(column.json<string[]>()),
});

export type CredentialKind = 'token' | 'oauth_client' | 'federation_rule' | 'sso_provider';

/** Which token made something that grants access. A provider goes by its organisation's id. */
export const credentialOrigins = table(
  'credential_origins',
  {
    id: column.id(),
    kind: column.string<CredentialKind>(16),
    credential_id: column.integer(),
    minted_with: column.integer(),
    /** By organisation: the lifetime in days for which it refused a token up this line. */
    refusals: column.json<Record<number, number>>(),
    expires_at: column.time(),
  },
  [{ fields: ['kind', 'credential_id'], unique: true }, { fields: ['minted_with'] }, { fields: ['expires_at'] }],
);

export const makersMigration: Migration = {
  name: '0019-makers',
  tables: [ssoProviders, federationRules, credentialOrigins],
};
