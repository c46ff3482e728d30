import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** Grows by one byte for each crash of the fast path. */
const fileIn = (spool: string): string => join(spool, 'fast-path-crashes');

export function countCrash(spool: string): void {
  try {
    appendFileSync(fileIn(spool), '.');
  } catch {
    // The push is still scanned, and a spool that cannot be written is reported by itself.
  }
}

export function crashesIn(spool: string): { count: number; last?: Date; file: string } {
  const status = statSync(fileIn(spool), { throwIfNoEntry: false });
  return { count: status?.size ?? 0, last: status?.mtime, file: fileIn(spool) };
}
