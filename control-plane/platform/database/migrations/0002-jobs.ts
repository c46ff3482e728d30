import type { Migration } from './migration.ts';
import { column, extended, nullable, primaryKey, table, withDefault } from '../table.ts';
import { auditEvents } from './0001-core.ts';

const jobs = table(
  'jobs',
  {
    id: column.id(),
    kind: column.string(64),
    payload: column.json(),
    status: column.string(16),
    due_at_ms: column.integer(),
    attempts: withDefault(column.integer(), 0),
    failures: withDefault(column.integer(), 0),
    lease: nullable(column.string(36)),
    key_hash: nullable(column.string(64)),
    group_hash: column.string(64),
    error: nullable(column.string()),
    created_at: column.time(),
    failed_at: nullable(column.time()),
  },
  [{ fields: ['kind', 'status', 'due_at_ms'] }, { fields: ['key_hash'], unique: true }],
);

const jobKinds = table('job_kinds', { name: primaryKey(column.string(64)) });

const cronJobs = table('cron_jobs', {
  name: primaryKey(column.string(64)),
  summary: column.string(),
  schedule: column.string(100),
  next_run_at: column.time(),
  lease: nullable(column.string(36)),
  lease_ends_at: nullable(column.time()),
  last_run: nullable(column.json()),
});

const signedAuditEvents = extended(auditEvents, { signature: nullable(column.string(128)) }, [
  { fields: ['chain_id', 'id'] },
  { fields: ['chain_id', 'action', 'id'] },
]);

export const jobsMigration: Migration = { name: '0002-jobs', tables: [jobs, jobKinds, cronJobs, signedAuditEvents] };
