import type { Migration } from './migration.ts';
import { column, nullable, primaryKey, table, withDefault } from '../table.ts';

const repositories = table(
  'repositories',
  {
    id: primaryKey(column.integer()),
    org_id: nullable(column.integer()),
    owner: column.string(64),
    name: column.string(),
    default_branch: column.string(1000),
    previous_org_id: nullable(column.integer()),
    previous_owner: nullable(column.string(64)),
    deleted_at: nullable(column.time()),
  },
  [{ fields: ['org_id'] }],
);

const MARKER_NAMES = ['max_repo_id', 'snapshot', 'spool'] as const;

const markers = table('push_protection_markers', {
  name: primaryKey(column.string(32)),
  value: column.integer(),
});

const overrides = table(
  'push_protection_overrides',
  {
    id: column.id(),
    org_id: column.integer(),
    repo_id: nullable(column.integer()),
    subject: column.json(),
    reason: column.text(),
    created_by: column.string(),
    created_at: column.time(),
    expires_at: column.time(),
    is_expiry_audited: withDefault(column.boolean(), false),
  },
  [{ fields: ['org_id'] }, { fields: ['repo_id'] }, { fields: ['is_expiry_audited', 'expires_at'] }],
);

const failureModes = table('push_protection_failure_modes', {
  org_id: primaryKey(column.integer()),
  mode: column.string(16),
});

export const pushEvents = table(
  'push_protection_events',
  {
    id: column.id(),
    uuid: column.string(36),
    org_id: nullable(column.integer()),
    repo_id: nullable(column.integer()),
    type: column.string(32),
    occurred_at: column.time(),
    details: column.json(),
  },
  [
    { fields: ['uuid'], unique: true },
    { fields: ['org_id', 'id'] },
    { fields: ['org_id', 'repo_id', 'id'] },
    { fields: ['org_id', 'occurred_at'] },
  ],
);

export const pushProtection: Migration = {
  name: '0004-push-protection',
  tables: [repositories, markers, overrides, failureModes, pushEvents],
  data: (db) =>
    db.of(markers).createAll(
      MARKER_NAMES.map((name) => ({ name, value: 0 })),
      { ignoreDuplicates: true },
    ),
};
