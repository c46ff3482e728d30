// Git's files are read directly only to save time. Whatever is damaged, large or unusual is left to git.
import { readdirSync } from 'node:fs';
import type { GitAddon, GitObject } from './addon.ts';
import type { RefUpdate } from '../push.ts';
import { type Commit, parseLog } from './changes.ts';

export type DirectReader = (id: string) => GitObject | undefined;

/** The packs in a folder of objects, as paths without an extension. */
export function packsIn(objects: string): string[] {
  try {
    const names = readdirSync(`${objects}/pack`).filter((name) => name.endsWith('.idx'));
    return names.map((name) => `${objects}/pack/${name.slice(0, -4)}`);
  } catch {
    return [];
  }
}

/** Undefined unless the push is a usual one. Every commit that is new is then among `commits`. */
export function readUsualPush(
  addon: GitAddon,
  quarantine: string,
  updates: RefUpdate[],
): { commits: Commit[]; read: DirectReader } | undefined {
  const store = addon.openStore(process.env.GIT_DIR ?? '.', quarantine);
  if (!store) return undefined;
  const input = updates.map(({ oldId, newId, ref }) => `${oldId} ${newId} ${ref}\n`).join('');
  const log = addon.logOfPush(store, Buffer.from(input, 'latin1'));
  return log === undefined ? undefined : { commits: parseLog(log), read: (id) => addon.readStored(store, id) };
}
