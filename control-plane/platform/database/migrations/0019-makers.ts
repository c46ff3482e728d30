import type { Migration } from './migration.ts';
import { column, extended, nullable, table } from '../table.ts';
import { federationRules as firstRules, ssoProviders as firstProviders } from './0003-credentials.ts';

const ssoProviders = extended(firstProviders, { warrant: nullable(column.json()) });

const federationRules = extended(firstRules, {
  warrant: nullable(column.json()),
  images: nullable(column.json()),
});

const credentialOrigins = table(
  'credential_origins',
  {
    id: column.id(),
    kind: column.string(16),
    credential_id: column.integer(),
    minted_with: column.integer(),
    refusals: column.json(),
    expires_at: column.time(),
  },
  [{ fields: ['kind', 'credential_id'], unique: true }, { fields: ['minted_with'] }, { fields: ['expires_at'] }],
);

export const makersMigration: Migration = {
  name: '0019-makers',
  tables: [ssoProviders, federationRules, credentialOrigins],
};
