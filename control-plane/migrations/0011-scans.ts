import type { Migration } from '../database/migrate.ts';
import { column, nullable, primaryKey, table } from '../database/table.ts';

/** OSV records. They belong to no organisation. */
export const advisories = table('advisories', {
  id: primaryKey(column.string(128)),
  modified_ms: column.integer(),
  /** The JSON, deflated, and its SHA-256. */
  record: column.bytes(),
  hash: column.string(64),
});

/** Which records name a package: see `advisories/keys.ts`. */
export const advisoryPackages = table(
  'advisory_packages',
  { id: column.id(), package_key: column.string(200), advisory_id: column.string(128) },
  [{ fields: ['package_key', 'advisory_id'], unique: true }, { fields: ['advisory_id'] }],
);

/** A row is written when an import has ended, so half of a first import is never taken for a database. */
export const advisoryEcosystems = table('advisory_ecosystems', {
  name: primaryKey(column.string(128)),
  changed_at: column.time(),
});

/** What the service last scanned on a repository's default branch. */
export const branchScans = table('branch_scans', {
  repo_id: primaryKey(column.integer()),
  org_id: column.integer(),
  ref: column.string(1000),
  commit_sha: column.string(64),
  /** For each tool, a hash of the engine, rules, advisories and policy that it scanned with. */
  bases: column.json<Record<string, string>>(),
  /** When a scan that failed is tried again. */
  retry_at: nullable(column.time()),
  /** When reachability analysis last began. */
  analysed_at: nullable(column.time()),
});

/** The digest that each tag, or each manifest without one, had when the forge was last asked. */
export const imageVersions = table(
  'image_versions',
  {
    id: column.id(),
    org_id: column.integer(),
    image: column.string(),
    version: column.string(),
    version_id: column.integer(),
    digest: column.string(80),
    checked_at: column.time(),
  },
  [{ fields: ['org_id', 'image', 'version'], unique: true }],
);

export const imageDigests = table(
  'image_digests',
  {
    id: column.id(),
    org_id: column.integer(),
    image: column.string(),
    digest: column.string(80),
    /** False for a signature, an attestation or another artifact. */
    is_image: column.boolean(),
    /** An index's manifests, and for one of those that has no tag, the index whose scan covers it. */
    children: column.json<string[]>(),
    parent: nullable(column.string(80)),
    /** When it was first seen with a tag. The image's findings follow the highest. */
    order_ms: column.integer(),
    basis: nullable(column.string(64)),
    retry_at: nullable(column.time()),
  },
  [{ fields: ['org_id', 'image', 'digest'], unique: true }],
);

export const scansMigration: Migration = {
  name: '0011-scans',
  tables: [advisories, advisoryPackages, advisoryEcosystems, branchScans, imageVersions, imageDigests],
};
