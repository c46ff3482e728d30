import { Script } from 'node:vm';
import { ScanFailure } from './failure.ts';

const WORK = 'forgewardGuardedWork';
let trampoline: Script | undefined;

export class Deadline {
  readonly #seconds: number;
  readonly #endsAtMs: number;

  /** `Infinity` never passes. */
  constructor(seconds: number) {
    this.#seconds = seconds;
    this.#endsAtMs = (process.uptime() + seconds) * 1000;
  }

  remainingMs(): number {
    return Math.ceil(this.#endsAtMs - process.uptime() * 1000);
  }

  failure(): ScanFailure {
    return new ScanFailure('deadline', `the scan passed its deadline of ${this.#seconds} seconds`);
  }

  /** Runs synchronous work, and stops it wherever it is, even inside a RegExp, when the deadline passes. */
  guard<Result>(work: () => Result): Result {
    const timeout = this.remainingMs();
    if (timeout === Infinity) return work();
    if (timeout <= 0) throw this.failure();
    // A script's time-out is Node's only way to interrupt its own thread.
    trampoline ??= new Script(`${WORK}()`);
    Reflect.set(globalThis, WORK, work);
    try {
      return trampoline.runInThisContext({ timeout, displayErrors: false }) as Result;
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? this.failure() : error;
    }
  }
}
