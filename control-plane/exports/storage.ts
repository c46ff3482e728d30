import { mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { RowOf } from '../platform/database/table.ts';
import { dataExports } from './tables.ts';
import type { Services } from '../platform/services.ts';

export type Export = RowOf<typeof dataExports>;

const rootOf = ({ sharedDir }: Services): string => join(sharedDir, 'exports');

export const archiveIn = (services: Services, folder: string): string =>
  join(rootOf(services), folder, 'archive.tar.gz');
export const scratchIn = (services: Services, folder: string): string => join(rootOf(services), folder, 'scratch');

export function statusOf({ clock }: Services, { status, expires_at }: Export): Export['status'] | 'expired' {
  return status === 'ready' && expires_at! <= clock.now() ? 'expired' : status;
}

/** An empty folder for one attempt, in place of what earlier ones left. */
export async function newFolder(services: Services, id: number): Promise<string> {
  for (const folder of await folders(services)) if (folder.startsWith(`${id}-`)) await removeFolder(services, folder);
  const folder = basename(await mkdtemp(join(rootOf(services), `${id}-`)));
  await mkdir(scratchIn(services, folder));
  return folder;
}

export function removeFolder(services: Services, folder: string): Promise<void> {
  return rm(join(rootOf(services), folder), { recursive: true, force: true, maxRetries: 5 });
}

async function folders(services: Services): Promise<string[]> {
  await mkdir(rootOf(services), { recursive: true, mode: 0o700 });
  return (await readdir(rootOf(services))).filter((name) => /^\d+-\w{6}$/.test(name));
}

/** Deletes expired archives, and whatever a process that died left of an export that has since ended. */
export async function removeDeadArchives(services: Services): Promise<{ removed: number }> {
  let removed = 0;
  for (const folder of await folders(services)) {
    const row = await services.db.of(dataExports).find({ id: Number.parseInt(folder, 10) });
    const status = row && statusOf(services, row);
    if (status === 'queued' || status === 'running' || (status === 'ready' && row?.folder === folder)) continue;
    await removeFolder(services, folder);
    removed++;
  }
  return { removed };
}
