import { counted } from '../report/text.ts';

const TERMINAL_INTERVAL_MS = 1000;
const LOG_INTERVAL_MS = 5000;
const CLEAR_LINE = '\r\x1b[K';

interface Output {
  isTTY?: boolean;
  write(text: string): unknown;
}

/** Counts what a scan has read, and says so now and then. A short scan says nothing. */
export class Progress {
  readonly #output: Output | undefined;
  readonly #nowMs: () => number;
  #dueAtMs = 0;
  #hasLine = false;
  unit: 'file' | 'commit' = 'file';
  count = 0;
  bytes = 0;

  constructor(output?: Output, nowMs = (): number => performance.now()) {
    this.#output = output;
    this.#nowMs = nowMs;
    this.#postpone();
  }

  /** Called by the work itself, since a timer cannot fire while a file is being scanned. */
  tick(): void {
    if (!this.#output || this.#nowMs() < this.#dueAtMs) return;
    this.#hasLine = this.#output.isTTY === true;
    const line = `Scanning: ${this.amount()} so far`;
    this.#output.write(this.#hasLine ? CLEAR_LINE + line : `${line}\n`);
    this.#postpone();
  }

  finish(): void {
    if (this.#hasLine) this.#output?.write(CLEAR_LINE);
  }

  amount(): string {
    const size = this.bytes < 1e6 ? `${Math.ceil(this.bytes / 1e3)} kB` : `${(this.bytes / 1e6).toFixed(1)} MB`;
    return `${counted(this.count, this.unit)} (${size})`;
  }

  #postpone(): void {
    this.#dueAtMs = this.#nowMs() + (this.#output?.isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS);
  }
}
