import { setTimeout as sleep } from 'node:timers/promises';
import { every } from '../core/timers.ts';
import { MINUTE_MS, SECOND_MS } from '../core/clock.ts';
import { LoggableError } from '../core/log.ts';
import { isDatabaseOutage } from '../database/database.ts';
import type { Services } from '../services.ts';

export const LEASE_MS = MINUTE_MS;
const RENEW_EVERY_MS = LEASE_MS / 4;

export class LeaseLost extends LoggableError {
  constructor() {
    super('another process has taken the job over');
  }
}

/** Renews a lease while `work` runs. `renew` gives the number of rows that still hold it: with none, `work` is aborted. */
export async function whileLeased<Result>(
  { log }: Services,
  renew: () => Promise<number>,
  stopping: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  // AbortSignal.any would leak a little for each job, for as long as `stopping` lives.
  const controller = new AbortController();
  const stop = (): void => controller.abort(stopping.reason);
  if (stopping.aborted) stop();
  stopping.addEventListener('abort', stop);
  // Not waited for: one renewal on a stalled connection must not hold up the next.
  const stopRenewing = every(
    RENEW_EVERY_MS,
    () =>
      void renew().then(
        (held) => held > 0 || controller.abort(new LeaseLost()),
        (err: unknown) => log.warn({ err }, 'could not renew a lease'),
      ),
  );
  try {
    return await work(controller.signal);
  } finally {
    void stopRenewing();
    stopping.removeEventListener('abort', stop);
  }
}

/** Stores what became of leased work, waiting out an outage. Giving up would hold it for a minute, and count against it. */
export async function settle(stopping: AbortSignal, store: () => Promise<unknown>): Promise<void> {
  for (;;) {
    try {
      await store();
      return;
    } catch (error) {
      const mayRetry =
        isDatabaseOutage(error) && (await sleep(SECOND_MS, true, { signal: stopping }).catch(() => false));
      if (!mayRetry) throw error;
    }
  }
}
