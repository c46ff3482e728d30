import { inThread, isOutOfMemory } from '../../platform/core/threads.ts';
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

async function ask(file: string | number, options: ReadOptions, seconds: number): Promise<Answer> {
  const call = { module: new URL('./thread.js', import.meta.url).href, name: 'answer', input: { file, options } };
  const deadline = AbortSignal.timeout(seconds * 1000);
  try {
    return await inThread(call, HEAP_MB, deadline);
  } catch (error) {
    if (isOutOfMemory(error)) return { fault: `takes more than ${HEAP_MB} MB of memory to read`, isTooLarge: true };
    if (deadline.aborted) return { fault: `takes more than ${seconds} seconds to read`, isTooLarge: true };
    throw error;
  }
}

export function* itemsOf<Item>({ batches }: Batches): Generator<Item[], void> {
  for (const batch of batches) yield JSON.parse(batch) as Item[];
}
