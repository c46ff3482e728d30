import { perServices, type Services } from '../services.ts';
import type { ValkeyCounter } from './valkey.ts';
import { type Usage, Windows } from './windows.ts';

/** Our idea of when a window of Valkey's ends is late by the time that its answer took. */
const WINDOW_SLACK_MS = 1000;

/** Counts in memory always, and in Valkey too when there is one, so that its outage lifts no limit. */
class RequestCounter {
  readonly #windows: Windows;
  #valkey: ValkeyCounter | undefined;

  constructor(private readonly services: Services) {
    this.#windows = new Windows(services.clock);
  }

  /** Undefined when no Valkey is set. */
  get isValkeyUp(): boolean | undefined {
    return this.#valkey?.isUp;
  }

  /** Gives the function that disconnects. */
  async start(): Promise<() => Promise<void>> {
    const url = this.services.settings.FORGEWARD_VALKEY_URL;
    if (url) {
      const { ValkeyCounter } = await import('./valkey.ts');
      this.#valkey = new ValkeyCounter(url, this.services.log);
      await this.#valkey.start();
    }
    return async () => this.#valkey?.stop();
  }

  async count(key: string): Promise<Usage> {
    const own = this.#windows.count(key);
    if (!this.#valkey?.isUp) return own;
    const { keyring, clock } = this.services;
    // Hashed, so that Valkey holds no client's address, and two sites can use one Valkey.
    const shared = await this.#valkey.count(keyring.mac('rate limit', key).slice(0, -32));
    if (!shared) return own;
    const nowMs = clock.now().getTime();
    // Valkey has restarted, or missed what was counted while it was away.
    if (shared.count < own.count && own.endsAtMs - nowMs > WINDOW_SLACK_MS) return own;
    const usage = { count: shared.count, endsAtMs: nowMs + shared.leftMs };
    this.#windows.adopt(key, usage);
    return usage;
  }
}

export const requestCounter = perServices((services) => new RequestCounter(services));
