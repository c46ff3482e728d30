import { Worker } from 'node:worker_threads';
import { type Batches, type ReadOptions, type Report, ReportError } from './report.ts';

const THREADS = 2;
const HEAP_MB = 1536;
/** Every organisation waits for the same few threads. */
const READ_SECONDS = 120;

export type Answer = { report: Report } | { fault: string; isTooLarge: boolean };

let running = 0;
const waiting: (() => void)[] = [];

/** Reads a path or a descriptor on a thread of its own. Throws `ReportError` for a report that is wrong, cut or too large. */
export async function readReport(file: string | number, options: ReadOptions, seconds = READ_SECONDS): Promise<Report> {
  if (running < THREADS) running++;
  else await new Promise<void>((resume) => waiting.push(resume));
  try {
    const answer = await ask(file, options, seconds);
    if ('fault' in answer) throw new ReportError(answer.fault, answer.isTooLarge);
    return answer.report;
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running--;
  }
}

function ask(file: string | number, options: ReadOptions, seconds: number): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const worker = new Worker(new URL('./thread.js', import.meta.url), {
      workerData: { file, options },
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    });
    const deadline = setTimeout(() => {
      resolve({ fault: `takes more than ${seconds} seconds to read`, isTooLarge: true });
      void worker.terminate();
    }, seconds * 1000);
    worker
      .once('message', resolve)
      .once('error', (error: NodeJS.ErrnoException) => {
        if (error.code !== 'ERR_WORKER_OUT_OF_MEMORY') return reject(error);
        resolve({ fault: `takes more than ${HEAP_MB} MB of memory to read`, isTooLarge: true });
      })
      .once('exit', () => {
        clearTimeout(deadline);
        reject(new Error('the thread that reads reports ended without an answer'));
      });
  });
}

export function* itemsOf<Item>({ batches }: Batches): Generator<Item[], void> {
  for (const batch of batches) yield JSON.parse(batch) as Item[];
}
