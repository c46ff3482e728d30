import { column, nullable, primaryKey, table, withDefault } from './database/table.ts';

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

export const mailMessages = table(
  'mail_messages',
  {
    id: column.id(),
    /** The same in every attempt, as the Message-ID. */
    uuid: column.string(36),
    once_hash: nullable(column.string(64)),
    status: column.string<'queued' | 'sent' | 'failed'>(8),
    /** The recipient, subject, text and attachments. Erased once it is sent or has failed. */
    encrypted_content: nullable(column.text()),
    created_at: column.time(),
    finished_at: nullable(column.time()),
    topic: nullable(column.string(64)),
  },
  [
    { fields: ['uuid'], unique: true },
    { fields: ['once_hash'], unique: true },
    { fields: ['finished_at'] },
    { fields: ['topic'] },
  ],
);

export const keyedRequests = table(
  'keyed_requests',
  {
    id: column.id(),
    /** Of the token's id and the key. */
    key_hash: column.string(64),
    /** Which attempt may make the change. */
    attempt: column.string(36),
    is_applied: withDefault(column.boolean(), false),
    /** The request's digest and the answer, sealed with a key that takes the caller's token to make. */
    sealed_answer: nullable(column.text()),
    started_at: column.time(),
  },
  [{ fields: ['key_hash'], unique: true }, { fields: ['started_at'] }],
);
