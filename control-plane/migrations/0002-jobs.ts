import type { Migration } from '../database/migrate.ts';
import { column, extended, nullable, primaryKey, table, withDefault } from '../database/table.ts';
import { auditEvents } from './0001-core.ts';

/** A job that succeeds is deleted. */
export const jobs = table(
  'jobs',
  {
    id: column.id(),
    kind: column.string(64),
    payload: column.json<unknown>(),
    status: column.string<'waiting' | 'running' | 'failed'>(16),
    /** When a waiting job may start, or a running job's lease ends. */
    due_at_ms: column.integer(),
    attempts: withDefault(column.integer(), 0),
    /** The attempts that threw or lost their process. */
    failures: withDefault(column.integer(), 0),
    /** Names the claim that may renew and settle it. */
    lease: nullable(column.string(36)),
    key_hash: nullable(column.string(64)),
    group_hash: column.string(64),
    error: nullable(column.string()),
    created_at: column.time(),
    failed_at: nullable(column.time()),
  },
  [{ fields: ['kind', 'status', 'due_at_ms'] }, { fields: ['key_hash'], unique: true }],
);

/** Replicas lock a kind's row while they count its groups, so that a cap holds across all of them. */
export const jobKinds = table('job_kinds', { name: primaryKey(column.string(64)) });

export interface LastRun {
  started_at: string;
  finished_at: string;
  status: 'succeeded' | 'failed';
  result: Record<string, unknown> | null;
  error: string | null;
}

export const cronJobs = table('cron_jobs', {
  name: primaryKey(column.string(64)),
  summary: column.string(),
  schedule: column.string(100),
  /** Moves on only when a run has ended, so a tick that was missed or interrupted stays due. */
  next_run_at: column.time(),
  lease: nullable(column.string(36)),
  lease_ends_at: nullable(column.time()),
  last_run: nullable(column.json<LastRun>()),
});

export const signedAuditEvents = extended(
  auditEvents,
  /** A keyed hash of `hash`, which someone who can only write to the database cannot make. */
  { signature: nullable(column.string(128)) },
  [{ fields: ['chain_id', 'id'] }, { fields: ['chain_id', 'action', 'id'] }],
);

export const jobsMigration: Migration = { name: '0002-jobs', tables: [jobs, jobKinds, cronJobs, signedAuditEvents] };
