import { mkdir, mkdtemp, readdir, realpath, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { DAY_MS } from '../../platform/core/clock.ts';
import { ScanFailure } from './failure.ts';

const MAX_ENTRIES = 1_000_000;

/** A private folder for one piece of work. It is in the home directory, since /tmp is often memory. */
export async function withScratch<Result>(home: string, work: (folder: string) => Promise<Result>): Promise<Result> {
  const parent = join(home, 'scratch');
  await mkdir(parent, { recursive: true, mode: 0o700 });
  await removeAbandoned(parent);
  const folder = await mkdtemp(join(await realpath(parent), 'scan-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** What killed processes left. File times are the system's, so this does not ask the injected clock. */
async function removeAbandoned(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const found = await stat(join(parent, name)).catch(() => undefined);
    if (found && found.mtimeMs < Date.now() - DAY_MS) await rm(join(parent, name), { recursive: true, force: true });
  }
}

/** Counts what a tree or an image expands to, which its own size does not bound. */
export function sizeGuard(subject: string, maxBytes: number): (bytes: number) => void {
  let entries = 0;
  let total = 0;
  return (bytes) => {
    total += bytes;
    if (++entries > MAX_ENTRIES) throw new ScanFailure(`${subject} has more than ${MAX_ENTRIES} files`);
    if (total > maxBytes) throw new ScanFailure(`${subject} is larger than FORGEWARD_SCAN_MAX_MB allows`);
  };
}
