import type { FailureMode, OverrideSubject } from '../../hooks/policy/formats.ts';
import type { Migration } from '../database/migrate.ts';
import { column, nullable, primaryKey, table, withDefault } from '../database/table.ts';

/** Every repository that has been seen in the forge, personal ones too. */
export const repositories = table(
  'repositories',
  {
    /** The forge's id. */
    id: primaryKey(column.integer()),
    /** Null when a user owns it. */
    org_id: nullable(column.integer()),
    /** As last seen, in lower case. */
    owner: column.string(64),
    name: column.string(),
    default_branch: column.string(1000),
    /** Who had it before its last transfer, for what was pushed then and is heard of later. */
    previous_org_id: nullable(column.integer()),
    previous_owner: nullable(column.string(64)),
    deleted_at: nullable(column.time()),
  },
  [{ fields: ['org_id'] }],
);

const MARKER_NAMES = ['max_repo_id', 'snapshot', 'spool'] as const;

/** `max_repo_id` is the id up to which `repositories` is complete. The other rows are only locked, to take turns. */
export const markers = table('push_protection_markers', {
  name: primaryKey(column.string<(typeof MARKER_NAMES)[number]>(32)),
  value: column.integer(),
});

export const overrides = table(
  'push_protection_overrides',
  {
    id: column.id(),
    org_id: column.integer(),
    /** Null for every repository of the organisation. */
    repo_id: nullable(column.integer()),
    subject: column.json<OverrideSubject>(),
    reason: column.text(),
    created_by: column.string(),
    created_at: column.time(),
    expires_at: column.time(),
    is_expiry_audited: withDefault(column.boolean(), false),
  },
  [{ fields: ['org_id'] }, { fields: ['repo_id'] }, { fields: ['is_expiry_audited', 'expires_at'] }],
);

/** No row until an owner chooses. */
export const failureModes = table('push_protection_failure_modes', {
  org_id: primaryKey(column.integer()),
  mode: column.string<FailureMode>(16),
});

export const pushEvents = table(
  'push_protection_events',
  {
    id: column.id(),
    /** From the spool. It is what keeps an event from being stored twice. */
    uuid: column.string(36),
    /** Null for what is the operator's. */
    org_id: nullable(column.integer()),
    repo_id: nullable(column.integer()),
    type: column.string(32),
    occurred_at: column.time(),
    details: column.json<Record<string, unknown>>(),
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
