import { readFileSync, statSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { tooLarge } from './json.ts';
import { parseReport } from './parse.ts';
import type { Answer } from './read.ts';
import { MAX_REPORT_BYTES, type ReadOptions, ReportError } from './report.ts';

function answer({ path, options }: { path: string; options: ReadOptions }): Answer {
  try {
    if (statSync(path).size > MAX_REPORT_BYTES) throw tooLarge();
    return { report: parseReport(readFileSync(path), options) };
  } catch (error) {
    if (error instanceof ReportError) return { fault: error.message, isTooLarge: error.isTooLarge };
    throw error;
  }
}

parentPort!.postMessage(answer(workerData as Parameters<typeof answer>[0]));
