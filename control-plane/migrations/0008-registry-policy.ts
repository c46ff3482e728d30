import type { Migration } from '../database/migrate.ts';
import { column, nullable, primaryKey, table } from '../database/table.ts';

/** No row until an owner chooses. */
export const registryPolicies = table('registry_policies', {
  org_id: primaryKey(column.integer()),
  /** As the API takes it. A rule that is absent is off. */
  settings: column.json<Record<string, unknown>>(),
});

export const SCAN_STATUSES = ['pending', 'failed', 'clean', 'found', 'unscannable'] as const;

/** What one scanner made of one content, wherever in the organisation's registry it lies. */
export const registryScans = table(
  'registry_scans',
  {
    id: column.id(),
    org_id: column.integer(),
    sha256: column.string(64),
    scanner: column.string(32),
    status: column.string<(typeof SCAN_STATUSES)[number]>(16),
    /** Never a credential. */
    detail: column.text(),
    /** Where it was last seen. */
    place: column.json<{ type: string; name: string; version: string; file: string }>(),
    scanned_at: nullable(column.time()),
  },
  [{ fields: ['sha256', 'org_id', 'scanner'], unique: true }, { fields: ['org_id', 'status', 'id'] }],
);

/** Every version that has existed. One that the forge no longer has is retired. */
export const registryVersions = table(
  'registry_versions',
  {
    id: column.id(),
    org_id: column.integer(),
    /** The SHA-256 of its `versionKey`. */
    key_hash: column.string(64),
    /** The forge's id for it when its files were last queued for scanning. */
    surveyed_id: nullable(column.integer()),
  },
  [{ fields: ['org_id', 'key_hash'], unique: true }],
);

export const registryPolicy: Migration = {
  name: '0008-registry-policy',
  tables: [registryPolicies, registryScans, registryVersions],
};
