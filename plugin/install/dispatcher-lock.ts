// Git runs no hook at all when the dispatcher is gone, so a forge's belongs to root, and is immutable where it can be.
import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, lstatSync, mkdirSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { asAccount } from '../host/accounts.ts';
import { dispatcherFolder } from './methods.ts';
import type { Site } from './site.ts';

/** Fails without a word where the file system, or a container, does not have it. */
function setImmutable(isOn: boolean): void {
  const files = readdirSync('.').filter((name) => lstatSync(name).isFile());
  spawnSync('chattr', [isOn ? '+i' : '-i', '.', ...files.map((name) => `./${name}`)]);
}

/** A forge among the temporary files is a trial, which must be possible to delete. */
const isTemporary = (): boolean => process.cwd().startsWith(`${realpathSync(tmpdir())}/`);

export const isLockable = (site: Site): boolean => site.target.kind === 'forge' && site.account !== undefined;

/** Runs `work` as root with the folder as its current one, which the forge's user cannot then swap for a link. */
export function inDispatcherFolder(site: Site, work: () => void, { locks }: { locks: boolean }): void {
  const folder = dispatcherFolder(site);
  asAccount(site.account, () => mkdirSync(folder, { recursive: true }));
  const [before, expected] = [process.cwd(), lstatSync(folder)];
  process.chdir(folder);
  try {
    const { dev, ino, uid } = statSync('.');
    if (dev !== expected.dev || ino !== expected.ino || ![0, site.account?.uid].includes(uid)) {
      throw new Error(`${folder} is a link, or another user's: remove it`);
    }
    setImmutable(false);
    chownSync('.', 0, 0);
    chmodSync('.', 0o755);
    work();
    if (locks && !isTemporary()) setImmutable(true);
  } finally {
    process.chdir(before);
  }
}
