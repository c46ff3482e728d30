import type { ServerResponse } from 'node:http';
import { requestCounter } from '../rate-limits/counter.ts';
import { WINDOW_MS } from '../rate-limits/windows.ts';
import type { Services } from '../services.ts';
import { Problem } from './problems.ts';

const WINDOW_SECONDS = WINDOW_MS / 1000;

export interface Limit {
  /** The policy's name in the headers. */
  name: string;
  /** Whose requests are counted together. */
  key: string;
  perMinute: number;
}

/** Charges one request to each limit that turns out to apply, and keeps the strictest in the response's headers. */
export class RateMeter {
  #leastRemaining = Infinity;

  constructor(
    private readonly services: Services,
    private readonly response: ServerResponse,
  ) {}

  get isCharged(): boolean {
    return this.#leastRemaining !== Infinity;
  }

  async charge({ name, key, perMinute }: Limit): Promise<void> {
    const { count, endsAtMs } = await requestCounter(this.services).count(`${name} ${key}`);
    const remaining = perMinute - count;
    const seconds = Math.max(1, Math.ceil((endsAtMs - this.services.clock.now().getTime()) / 1000));
    if (remaining < this.#leastRemaining) {
      this.#leastRemaining = remaining;
      this.response.setHeader('RateLimit-Policy', `"${name}";q=${perMinute};w=${WINDOW_SECONDS}`);
      this.response.setHeader('RateLimit', `"${name}";r=${Math.max(0, remaining)};t=${seconds}`);
    }
    if (remaining < 0) {
      const detail = `The limit "${name}" of ${perMinute} requests a minute has been reached.`;
      throw new Problem('rate-limited', detail, { headers: { 'Retry-After': String(seconds) } });
    }
  }
}
