import type { Migration } from './migration.ts';
import { column, nullable, primaryKey, table } from '../table.ts';

const advisories = table('advisories', {
  id: primaryKey(column.string(128)),
  modified_ms: column.integer(),
  record: column.bytes(),
  hash: column.string(64),
});

const advisoryPackages = table(
  'advisory_packages',
  { id: column.id(), package_key: column.string(200), advisory_id: column.string(128) },
  [{ fields: ['package_key', 'advisory_id'], unique: true }, { fields: ['advisory_id'] }],
);

const advisoryEcosystems = table('advisory_ecosystems', {
  name: primaryKey(column.string(128)),
  changed_at: column.time(),
});

const branchScans = table('branch_scans', {
  repo_id: primaryKey(column.integer()),
  org_id: column.integer(),
  ref: column.string(1000),
  commit_sha: column.string(64),
  bases: column.json(),
  retry_at: nullable(column.time()),
  analysed_at: nullable(column.time()),
});

const imageVersions = table(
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

const imageDigests = table(
  'image_digests',
  {
    id: column.id(),
    org_id: column.integer(),
    image: column.string(),
    digest: column.string(80),
    is_image: column.boolean(),
    children: column.json(),
    parent: nullable(column.string(80)),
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
