import type { Migration } from './migration.ts';
import { column, extended, nullable, primaryKey, table } from '../table.ts';
import { pushEvents } from './0004-push-protection.ts';

const forgeApplications = table('forge_applications', {
  redirect_hash: primaryKey(column.string(64)),
  forge_id: column.integer(),
  client_id: column.string(),
  encrypted_secret: column.text(),
});

const samlAnswers = table(
  'saml_answers',
  {
    id: column.id(),
    state_hash: column.string(64),
    code_hash: column.string(64),
    encrypted_claims: nullable(column.text()),
    created_at: column.time(),
  },
  [{ fields: ['state_hash'], unique: true }, { fields: ['created_at'] }],
);

const linkedPushEvents = extended(pushEvents, { push_id: nullable(column.string(36)) }, [{ fields: ['push_id'] }]);

const exceptionRequests = table(
  'push_protection_exception_requests',
  {
    id: column.id(),
    org_id: column.integer(),
    repo_id: column.integer(),
    repo_name: column.string(),
    push_id: column.string(36),
    fingerprints: column.json(),
    reason: column.text(),
    status: column.string(16),
    requested_by: column.string(),
    requester_id: column.integer(),
    created_at: column.time(),
    decided_by: nullable(column.string()),
    decided_at: nullable(column.time()),
    comment: nullable(column.text()),
    expires_at: nullable(column.time()),
    override_ids: column.json(),
  },
  [{ fields: ['push_id'], unique: true }, { fields: ['org_id', 'status', 'id'] }, { fields: ['org_id', 'created_at'] }],
);

export const consoleMigration: Migration = {
  name: '0013-console',
  tables: [forgeApplications, samlAnswers, linkedPushEvents, exceptionRequests],
};
