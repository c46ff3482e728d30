import type { Migration } from './migration.ts';
import { column, nullable, primaryKey, table } from '../table.ts';

const forgeEvents = table(
  'forge_events',
  {
    id: column.id(),
    uuid: column.string(64),
    type: column.string(64),
    org_id: nullable(column.integer()),
    repo_id: nullable(column.integer()),
    body: column.text(),
    received_at: column.time(),
  },
  [{ fields: ['uuid'], unique: true }, { fields: ['org_id', 'received_at'] }],
);

const webhooks = table(
  'webhooks',
  {
    id: column.id(),
    org_id: column.integer(),
    repo_id: nullable(column.integer()),
    encrypted_url: column.text(),
    encrypted_secret: nullable(column.text()),
    secret_mac: nullable(column.string(128)),
    events: column.json(),
    active: column.boolean(),
    created_by: column.string(1000),
    created_at: column.time(),
    updated_at: column.time(),
  },
  [{ fields: ['org_id', 'repo_id'] }],
);

const webhookPolicies = table('webhook_policies', {
  org_id: primaryKey(column.integer()),
  require_secret: column.boolean(),
});

const webhookDeliveries = table(
  'webhook_deliveries',
  {
    id: column.id(),
    org_id: column.integer(),
    webhook_id: column.integer(),
    repo_id: nullable(column.integer()),
    event_uuid: column.string(64),
    event_type: column.string(64),
    status: column.string(16),
    attempts: column.json(),
    failures: column.integer(),
    retry_until: nullable(column.time()),
    next_attempt_at: nullable(column.time()),
    error: nullable(column.string()),
    created_at: column.time(),
    ended_at: nullable(column.time()),
  },
  [
    { fields: ['webhook_id', 'id'] },
    { fields: ['org_id', 'status', 'id'] },
    { fields: ['org_id', 'ended_at'] },
    { fields: ['event_uuid'] },
  ],
);

export const webhooksMigration: Migration = {
  name: '0005-webhooks',
  tables: [forgeEvents, webhooks, webhookPolicies, webhookDeliveries],
};
