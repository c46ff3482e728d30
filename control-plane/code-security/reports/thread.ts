import { fstatSync, readFileSync, readSync, statSync } from 'node:fs';
import { tooLarge } from './json.ts';
import { parseReport } from './parse.ts';
import type { Answer } from './read.ts';
import { MAX_REPORT_BYTES, type ReadOptions, ReportError } from './report.ts';

function contentOf(file: string | number): Buffer {
  const { size } = typeof file === 'string' ? statSync(file) : fstatSync(file);
  if (size > MAX_REPORT_BYTES) throw tooLarge();
  if (typeof file === 'string') return readFileSync(file);
  // Whoever wrote to the descriptor has left its position at the end.
  const bytes = Buffer.alloc(size);
  return bytes.subarray(0, readSync(file, bytes, { position: 0 }));
}

export function answer({ file, options }: { file: string | number; options: ReadOptions }): Answer {
  try {
    return { report: parseReport(contentOf(file), options) };
  } catch (error) {
    if (error instanceof ReportError) return { fault: error.message, isTooLarge: error.isTooLarge };
    throw error;
  }
}
