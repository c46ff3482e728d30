import type { Clock } from '../core/clock.ts';

export const WINDOW_MS = 60_000;

export interface Usage {
  count: number;
  endsAtMs: number;
}

/** Counts requests in this process's memory, in windows that open with a key's first request. */
export class Windows {
  readonly #open = new Map<string, Usage>();
  #latestMs = 0;

  constructor(private readonly clock: Clock) {}

  count(key: string): Usage {
    const nowMs = this.clock.now().getTime();
    // A clock that was set back would otherwise hold every window open until it had caught up.
    if (nowMs < this.#latestMs - 1000) this.#open.clear();
    this.#latestMs = nowMs;
    // Windows are in the map in the order that they end, but for those that `adopt` has cut short.
    for (const [oldest, { endsAtMs }] of this.#open) {
      if (endsAtMs > nowMs) break;
      this.#open.delete(oldest);
    }
    const known = this.#open.get(key);
    const isOpen = known !== undefined && known.endsAtMs > nowMs;
    if (known && !isOpen) this.#open.delete(key);
    const usage = isOpen ? { ...known, count: known.count + 1 } : { count: 1, endsAtMs: nowMs + WINDOW_MS };
    this.#open.set(key, usage);
    return usage;
  }

  /** Counts on from what another counter has seen. */
  adopt(key: string, usage: Usage): void {
    this.#open.set(key, usage);
  }
}
