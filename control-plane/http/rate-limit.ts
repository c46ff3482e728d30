import type { ServerResponse } from 'node:http';
import { perServices, type Services } from '../services.ts';
import { Problem } from './problems.ts';

const WINDOW_SECONDS = 60;
const WINDOW_MS = WINDOW_SECONDS * 1000;

export interface Limit {
  /** The policy's name in the headers. */
  name: string;
  /** Whose requests are counted together. */
  key: string;
  perMinute: number;
}

interface Usage {
  count: number;
  endsAtMs: number;
}

/** Counts requests in windows that open with a key's first request. */
const counter = perServices(({ clock }) => {
  const windows = new Map<string, Usage>();
  let latestMs = 0;
  return (key: string): Usage => {
    const nowMs = clock.now().getTime();
    // A clock that was set back would otherwise hold every window open until it had caught up.
    if (nowMs < latestMs - 1000) windows.clear();
    latestMs = nowMs;
    // Windows are in the map in the order that they end.
    for (const [oldest, { endsAtMs }] of windows) {
      if (endsAtMs > nowMs) break;
      windows.delete(oldest);
    }
    const usage = windows.get(key) ?? { count: 0, endsAtMs: nowMs + WINDOW_MS };
    usage.count++;
    windows.set(key, usage);
    return usage;
  };
});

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
    const { count, endsAtMs } = counter(this.services)(`${name} ${key}`);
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
