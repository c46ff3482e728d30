import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { atMost, every } from '../core/timers.ts';
import { SECOND_MS } from '../core/clock.ts';
import { coalesce } from '../core/coalesce.ts';
import type { Services } from '../services.ts';
import { attemptJob } from './attempt.ts';
import { claimJobs, kindsWithWork } from './claim.ts';
import type { JobKind } from './kind.ts';
import { arrivals } from './queue.ts';

/** For jobs that another process added, or whose time has come. Our own wake the worker at once. */
const POLL_MS = SECOND_MS;
const SLOW_POLL_MS = 10 * SECOND_MS;

export interface Worker {
  /** Runs all that is due, and what that adds, and waits for it. */
  runDue(): Promise<void>;
  /** Aborts the running jobs and waits for them. They go back to the queue. */
  stop(): Promise<void>;
}

/** Each kind has a lane of its own, so a slow kind holds up no other. */
export function startWorker(services: Services, kinds: JobKind[]): Worker {
  const repeated = kinds.find(({ name }, index) => kinds.findIndex((kind) => kind.name === name) !== index);
  if (repeated) throw new Error(`two kinds of job are named ${repeated.name}`);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const lanes = kinds.map((kind) => new Lane(services, kind, stopping.signal));
  const stopPolling = every(POLL_MS, async () => {
    // If the database cannot say, each lane tries by itself, and logs the fault.
    const busy = await atMost(SLOW_POLL_MS, kindsWithWork(services, kinds)).catch(() => undefined);
    for (const lane of lanes) if (busy?.has(lane.kind) ?? true) lane.wake();
  });
  const progress = (): number => lanes.reduce((sum, lane) => sum + lane.ended, 0);
  const settle = (): Promise<unknown> => Promise.all(lanes.map((lane) => lane.settle()));

  return {
    async runDue() {
      for (let before = -1; before !== progress(); ) {
        before = progress();
        await settle();
      }
    },
    async stop() {
      void stopPolling();
      stopping.abort();
      await settle();
    },
  };
}

class Lane {
  ended = 0;
  #isFailing = false;
  readonly #running = new Map<number, Promise<void>>();
  readonly #fill = coalesce<void, void>(() => this.#claimAndStart());

  constructor(
    readonly services: Services,
    readonly kind: JobKind,
    readonly stopping: AbortSignal,
  ) {
    arrivals(services).on(kind.name, this.wake);
    stopping.addEventListener('abort', () => arrivals(services).off(kind.name, this.wake));
  }

  readonly wake = (): void => void this.#fill();

  async settle(): Promise<void> {
    await this.#fill();
    await Promise.all(this.#running.values());
  }

  async #claimAndStart(): Promise<void> {
    const { services, kind, stopping } = this;
    // SQLite answers without yielding, so a long queue would otherwise shut requests out.
    await nextTurn();
    const free = kind.concurrency - this.#running.size;
    if (free === 0 || stopping.aborted) return;
    try {
      for (const job of await claimJobs(services, kind, free, [...this.#running.keys()])) {
        const attempt = attemptJob(services, kind, job, stopping)
          .catch((err: unknown) => services.log.warn({ err, kind: kind.name, job: job.id }, 'could not settle a job'))
          .finally(() => {
            this.#running.delete(job.id);
            this.ended++;
            this.wake();
          });
        this.#running.set(job.id, attempt);
      }
      this.#isFailing = false;
    } catch (err) {
      // One line for an outage, not one each second.
      if (!this.#isFailing) services.log.warn({ err, kind: kind.name }, 'could not claim jobs');
      this.#isFailing = true;
    }
  }
}
