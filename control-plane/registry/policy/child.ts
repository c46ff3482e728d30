import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { MINUTE_MS } from '../../platform/core/clock.ts';
import { ScannerDown } from './scanners/scanner.ts';

const AT_ONCE = 4;
const TIME_LIMIT_MS = 10 * MINUTE_MS;

let running = 0;
const waiting: (() => void)[] = [];

/**
 * Runs one of our programs on `input` and gives the JSON that it prints. Whatever a crafted file does to it, the
 * listener loses neither time nor memory.
 */
export async function runChild<Result>(
  program: URL,
  args: string[],
  input: AsyncIterable<Uint8Array> | Uint8Array[],
  signal?: AbortSignal,
): Promise<Result> {
  if (running < AT_ONCE) running++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  const child = spawn(process.execPath, [fileURLToPath(program), ...args], {
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: TIME_LIMIT_MS,
    signal,
  });
  try {
    const [output] = await Promise.all([text(child.stdout), pipeline(input, child.stdin), once(child, 'close')]);
    return JSON.parse(output) as Result;
  } catch (cause) {
    child.kill();
    throw new ScannerDown('the scan did not run to its end', { cause });
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running--;
  }
}
