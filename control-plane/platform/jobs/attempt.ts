import { SECOND_MS } from '../core/clock.ts';
import { LoggableError } from '../core/log.ts';
import { isDatabaseAway } from '../database/database.ts';
import { jobs } from '../tables.ts';
import type { Services } from '../services.ts';
import type { Job } from './claim.ts';
import { type JobKind, type JobRun, summaryOf } from './kind.ts';
import { LEASE_MS, LeaseLost, settle, whileLeased } from './lease.ts';

const OUTAGE_WAIT_MS = 5 * SECOND_MS;

/** Runs a claimed job and stores what became of it. Every write names the lease, so a worker that lost it changes nothing. */
export async function attemptJob(services: Services, kind: JobKind, job: Job, stopping: AbortSignal): Promise<void> {
  const { db, clock, log } = services;
  const ours = { id: job.id, lease: job.lease };
  const renew = (): Promise<number> => db.of(jobs).update(ours, { due_at_ms: clock.now().getTime() + LEASE_MS });
  const putBack = async (waitMs: number, values: Partial<Job>): Promise<void> => {
    const due_at_ms = clock.now().getTime() + waitMs;
    await settle(stopping, () => db.of(jobs).update(ours, { status: 'waiting', lease: null, due_at_ms, ...values }));
  };
  const transaction: JobRun['transaction'] = (work) =>
    db.transaction(async () => {
      if (!(await db.of(jobs).lock(ours))) throw new LeaseLost();
      return work();
    });

  const failures = job.failures + 1;
  let outcome: Awaited<ReturnType<JobKind['run']>>;
  try {
    // Otherwise a job that brings its process down would do so for ever.
    if (job.failures >= kind.maxAttempts) throw new LoggableError('its process ended while it ran');
    outcome = await whileLeased(services, renew, stopping, (signal) =>
      kind.run(job.payload, services, { attempt: job.attempts, enqueuedAt: job.created_at, signal, transaction }),
    );
  } catch (err) {
    if (stopping.aborted) return putBack(0, { attempts: job.attempts - 1 });
    log.warn({ err, kind: kind.name, job: job.id, attempt: job.attempts }, 'a job did not succeed');
    if (isDatabaseAway(err)) return putBack(OUTAGE_WAIT_MS, { error: summaryOf(err) });
    const failure = { failures, error: summaryOf(err) };
    if (failures < kind.maxAttempts) return putBack(kind.backOffMs(failures), failure);
    return db.transaction(async () => {
      const failed = { ...failure, status: 'failed' as const, lease: null, failed_at: clock.now() };
      if (await db.of(jobs).update(ours, failed)) await kind.onFailure?.(job.payload, services);
    });
  }
  if (outcome) await putBack(0, { due_at_ms: outcome.retryAt.getTime() });
  else await settle(stopping, () => db.of(jobs).delete(ours));
}
