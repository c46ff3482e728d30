import { setMaxListeners } from 'node:events';
import { schedule } from 'node-cron';
import { isDatabaseOutage } from '../control-plane/platform/database/database.ts';
import type { Services } from '../control-plane/platform/services.ts';
import type { CronJob } from './job.ts';
import { CRON_JOBS } from './jobs/index.ts';
import { registerJobs, runIfDue } from './runner.ts';

/** Finds what no tick announces: a retry, a run that an operator asked for, and one whose process died. */
const SWEEP_SCHEDULE = '*/5 * * * * *';

export interface Scheduler {
  /** Runs what is due, and waits for it. */
  runDue(): Promise<void>;
  /** Aborts the running jobs and waits for them. They stay due. */
  stop(): Promise<void>;
}

/** A tick only makes us look: the database says whether a run is owed, and which process gets it. */
export async function startScheduler(services: Services, jobs: CronJob[] = CRON_JOBS): Promise<Scheduler> {
  let registered: Promise<void> | undefined;
  const register = (): Promise<void> =>
    (registered ??= registerJobs(services, jobs).catch((error: unknown) => {
      registered = undefined;
      throw error;
    }));
  await register().catch((error: unknown) => {
    if (!isDatabaseOutage(error)) throw error;
  });
  // One line for an outage, not one at each sweep.
  const failing = new Set<CronJob>();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const running = new Map<CronJob, Promise<void>>();

  const look = (job: CronJob): void => {
    if (running.has(job) || stopping.signal.aborted) return;
    const run = register()
      .then(() => runIfDue(services, job, stopping.signal))
      .then(() => void failing.delete(job))
      .catch((err: unknown) => {
        if (!failing.has(job)) services.log.warn({ err, job: job.name }, 'could not run a scheduled job');
        failing.add(job);
      })
      .finally(() => running.delete(job));
    running.set(job, run);
  };
  const sweep = (): void => jobs.forEach(look);
  const settle = (): Promise<unknown> => Promise.all(running.values());

  const options = { timezone: 'UTC', suppressMissedWarning: true };
  const tasks = [
    schedule(SWEEP_SCHEDULE, sweep, options),
    ...jobs.map((job) => schedule(job.schedule, () => look(job), options)),
  ];
  sweep();

  return {
    async runDue() {
      await settle();
      sweep();
      await settle();
    },
    async stop() {
      stopping.abort();
      for (const task of tasks) await task.destroy();
      await settle();
    },
  };
}
