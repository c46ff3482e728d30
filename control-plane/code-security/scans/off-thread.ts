import { inThread, isOutOfMemory } from '../../platform/core/threads.ts';
import { ScanFailure } from './failure.ts';

const HEAP_MB = 2048;

/** Makes a module's exported function callable in a thread of its own, so that the listener's stays free. */
export function offThread<Input, Result>(
  module: string,
  exported: (input: Input) => Result | Promise<Result>,
): (input: Input, signal?: AbortSignal) => Promise<Result> {
  return (input, signal) =>
    inThread<Result>({ module, name: exported.name, input }, HEAP_MB, signal).catch((error: Error) => {
      if (isOutOfMemory(error)) throw new ScanFailure(`reading it takes more than ${HEAP_MB} MB of memory`);
      // An error's class does not cross threads.
      throw error.name === 'ScanFailure' ? new ScanFailure(error.message) : error;
    });
}
