import { writeSync } from 'node:fs';
import type { DestinationStream } from 'pino';

const PIPE_WAIT_MS = 20;
const WARN = 40;

/**
 * Writes lines to a descriptor. pino's own destination throws when the disk is full or the reader has gone, which
 * would end the process. Here those lines are lost, and the next that fits says how many.
 */
export function logFile(descriptor: number): DestinationStream {
  let lost = 0;
  let isMidLine = false;

  function writeLine(line: string): void {
    let rest = Buffer.from(isMidLine ? `\n${line}` : line);
    while (rest.length > 0) {
      try {
        rest = rest.subarray(writeSync(descriptor, rest));
        isMidLine = rest.length > 0;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PIPE_WAIT_MS);
      }
    }
  }

  return {
    write(line) {
      try {
        if (lost > 0) {
          const notice = { level: WARN, time: new Date(), count: lost, msg: 'lines of this log could not be written' };
          writeLine(`${JSON.stringify(notice)}\n`);
          lost = 0;
        }
        writeLine(line);
      } catch {
        lost++;
      }
    },
  };
}
