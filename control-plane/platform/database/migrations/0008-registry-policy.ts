import type { Migration } from './migration.ts';
import { column, nullable, primaryKey, table } from '../table.ts';

const registryPolicies = table('registry_policies', {
  org_id: primaryKey(column.integer()),
  settings: column.json(),
});

const registryScans = table(
  'registry_scans',
  {
    id: column.id(),
    org_id: column.integer(),
    sha256: column.string(64),
    scanner: column.string(32),
    status: column.string(16),
    detail: column.text(),
    place: column.json(),
    scanned_at: nullable(column.time()),
  },
  [{ fields: ['sha256', 'org_id', 'scanner'], unique: true }, { fields: ['org_id', 'status', 'id'] }],
);

const registryVersions = table(
  'registry_versions',
  {
    id: column.id(),
    org_id: column.integer(),
    key_hash: column.string(64),
    surveyed_id: nullable(column.integer()),
  },
  [{ fields: ['org_id', 'key_hash'], unique: true }],
);

export const registryPolicy: Migration = {
  name: '0008-registry-policy',
  tables: [registryPolicies, registryScans, registryVersions],
};
