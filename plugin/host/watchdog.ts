const TICK_MS = 500;
const PROBE_AFTER_TICKS = 4;
const HUNG_AFTER_TICKS = 16;

/** How long a probe may take. Longer than the silence that makes a server hung, so that a slow answer still counts. */
export const PROBE_LIMIT_MS = 10_000;

const SILENT_CODES = /^(ETIMEDOUT|EHOSTUNREACH|EHOSTDOWN|ENETUNREACH|ENOTFOUND|EAI_AGAIN|ABORT_ERR)$/;

/**
 * Tells a server that has hung from one that is slow at a large task, which a time limit on each call cannot. When
 * callers have waited 2 seconds without a word from it, a probe asks for one. After 8 they are given up, and the
 * server counts as hung until a probe is answered.
 */
export class Watchdog {
  isHung = false;
  readonly #waiting = new Set<() => void>();
  /** Not the time: a pause of our own process is then no more than one tick. */
  #silentTicks = 0;
  #isProbing = false;
  #timer: NodeJS.Timeout | undefined;

  /** `probe` uses a new connection, which must not keep the process alive. A refusal is an answer too. */
  constructor(private readonly probe: () => Promise<unknown>) {}

  /** Calls `giveUp` if the server hangs before the function that this gives is called. */
  watch(giveUp: () => void): () => void {
    this.#waiting.add(giveUp);
    this.#timer ??= setInterval(() => this.#tick(), TICK_MS).unref();
    return () => void this.#waiting.delete(giveUp);
  }

  readonly heard = (): void => {
    this.#silentTicks = 0;
    this.isHung = false;
  };

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #tick(): void {
    if (this.#waiting.size === 0 && this.#silentTicks === 0) return this.stop();
    if (++this.#silentTicks >= PROBE_AFTER_TICKS && !this.#isProbing) void this.#askForWord();
    if (this.#silentTicks < HUNG_AFTER_TICKS) return;
    this.isHung = true;
    for (const giveUp of this.#waiting) if (this.#waiting.delete(giveUp)) giveUp();
  }

  async #askForWord(): Promise<void> {
    this.#isProbing = true;
    await this.probe().then(this.heard, ({ code = '' }: NodeJS.ErrnoException) => {
      if (!SILENT_CODES.test(code)) this.heard();
    });
    this.#isProbing = false;
  }
}
