import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { ScanFailure } from './failure.ts';

const HEAP_MB = 2048;

interface Call {
  module: string;
  name: string;
  input: unknown;
}

type Outcome = { result: unknown } | { failure: string };

/** Makes a module's exported function callable in a thread of its own, so that the listener's stays free. */
export function offThread<Input, Result>(
  module: string,
  exported: (input: Input) => Result | Promise<Result>,
): (input: Input, signal?: AbortSignal) => Promise<Result> {
  return async (input, signal) => {
    signal?.throwIfAborted();
    const worker = new Worker(new URL(import.meta.url), {
      workerData: { offThread: { module, name: exported.name, input } satisfies Call },
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    });
    try {
      const [outcome] = (await once(worker, 'message', { signal })) as [Outcome];
      if ('failure' in outcome) throw new ScanFailure(outcome.failure);
      return outcome.result as Result;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      throw new ScanFailure(`reading it takes more than ${HEAP_MB} MB of memory`);
    } finally {
      await worker.terminate();
    }
  };
}

async function answer({ module, name, input }: Call): Promise<void> {
  const exports = (await import(module)) as Record<string, (input: unknown) => unknown>;
  try {
    parentPort!.postMessage({ result: await exports[name]!(input) });
  } catch (error) {
    if (!(error instanceof ScanFailure)) throw error;
    parentPort!.postMessage({ failure: error.message });
  }
}

// Not awaited: the module that it loads imports this one.
const call = !isMainThread && (workerData as { offThread?: Call } | null)?.offThread;
if (call) void answer(call);
