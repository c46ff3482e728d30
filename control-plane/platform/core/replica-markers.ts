import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { MINUTE_MS } from './clock.ts';

// Each running replica keeps a file in the shared directory. One that the others cannot see is in another directory.

const folderIn = (sharedDir: string): string => join(sharedDir, 'replicas');

export async function writeMarker(sharedDir: string, id: string): Promise<void> {
  // Not recursive: a shared directory that has gone is not to be made anew.
  await mkdir(folderIn(sharedDir), { mode: 0o700 }).catch(() => {});
  await writeFile(join(folderIn(sharedDir), id), hostname(), { mode: 0o600 });
}

export function removeMarker(sharedDir: string, id: string): Promise<void> {
  return rm(join(folderIn(sharedDir), id), { force: true });
}

export async function hasMarker(sharedDir: string, id: string): Promise<boolean> {
  return Boolean(await stat(join(folderIn(sharedDir), id)).catch(() => undefined));
}

/** Whether a replica runs on another host, for a command that has no database. */
export async function isServedElsewhere(sharedDir: string): Promise<boolean> {
  const isElsewhere = async (path: string): Promise<boolean> =>
    (await stat(path)).mtimeMs > Date.now() - 2 * MINUTE_MS && (await readFile(path, 'utf8')) !== hostname();
  const ids = await readdir(folderIn(sharedDir)).catch(() => []);
  const found = await Promise.all(ids.map((id) => isElsewhere(join(folderIn(sharedDir), id)).catch(() => false)));
  return found.includes(true);
}
