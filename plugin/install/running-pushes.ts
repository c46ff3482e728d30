import { readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { namesIn } from '../host/files.ts';
import type { Site } from './site.ts';

const POLL_MS = 100;

function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function isReceiving(pid: string): boolean {
  const command = unlessUnreadable(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8')) ?? '';
  return /^[^\0]*git(-|\0([^\0]*\0)*?)receive-pack\0/.test(command);
}

function runningPushes(site: Site): string[] {
  const receiving = namesIn('/proc').filter((name) => /^\d+$/.test(name) && isReceiving(name));
  if (receiving.length === 0) return [];
  const repositories = new Set(site.repositories().map((path) => unlessUnreadable(() => realpathSync(path))));
  return receiving.filter((pid) => {
    const folder = unlessUnreadable(() => readlinkSync(`/proc/${pid}/cwd`));
    if (folder) return repositories.has(folder);
    // Root in a container may not look there.
    return unlessUnreadable(() => statSync(`/proc/${pid}`).uid) === (site.account?.uid ?? process.getuid?.());
  });
}

/**
 * Git reads its settings when a push begins and looks for the hook when the objects have arrived. If the script that
 * those settings lead to is gone by then, it runs no hook at all.
 */
export function waitForRunningPushes(site: Site): void {
  const pids = runningPushes(site);
  if (pids.length > 0) console.error(`Waiting for the pushes that are under way (process ${pids.join(', ')})...`);
  while (pids.some(isReceiving)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
}
