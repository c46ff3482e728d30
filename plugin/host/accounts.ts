import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

/** An operating-system user. Functions that take `undefined` in its place act as the current one. */
export interface Account {
  uid: number;
  gid: number;
}

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

function id(...args: string[]): string | undefined {
  const result = spawnSync('id', args, { encoding: 'utf8' });
  return result.status === 0 ? result.stdout.trim() : undefined;
}

export function nameOf(account: Account | undefined): string {
  const uid = String(account?.uid ?? process.getuid?.());
  return id('-un', uid) ?? uid;
}

/** By name or number. A number that the system does not know stands for its group too. */
export function findAccount(user: string | number): Account | undefined {
  const entry = spawnSync('getent', ['passwd', '--', String(user)], { encoding: 'utf8' });
  const [, , uid, gid] = entry.status === 0 ? entry.stdout.split(':') : [];
  if (uid) return { uid: Number(uid), gid: Number(gid) };
  return /^\d+$/.test(String(user)) ? { uid: Number(user), gid: Number(user) } : undefined;
}

/** Gives up root for good. */
export function become(account: Account, groups: number[] = []): void {
  const [user, home = '/'] = [nameOf(account), homeOf(account)];
  process.setgroups!(groups.filter((gid) => gid !== 0));
  process.setgid!(account.gid);
  process.setuid!(account.uid);
  Object.assign(process.env, { HOME: home, USER: user, LOGNAME: user });
}

export function homeOf({ uid }: Account): string | undefined {
  const entry = spawnSync('getent', ['passwd', String(uid)], { encoding: 'utf8' });
  return entry.status === 0 ? entry.stdout.split(':')[5] : undefined;
}

/** The account for servers that refuse to run as root; `undefined` when we are not root anyway. */
export function unprivilegedAccount(): Account | undefined {
  if (!isRoot()) return undefined;
  return { uid: Number(id('-u', 'nobody') ?? 65534), gid: Number(id('-g', 'nobody') ?? 65534) };
}

/** The account to act as on `path`: its owner, which only root can become. */
export function ownerToActAs(path: string): Account | undefined {
  const { uid, gid } = statSync(path);
  if (uid === process.getuid?.()) return undefined;
  if (!isRoot()) throw new Error(`${path} belongs to ${nameOf({ uid, gid })}: run this as that user or as root`);
  return { uid, gid };
}

/**
 * Runs synchronous file operations with another account's rights. What they create is that account's, and a link
 * planted in its folders cannot lead root elsewhere.
 */
export function asAccount<Result>(account: Account | undefined, work: () => Result): Result {
  if (!account) return work();
  const ownGroup = process.getegid?.() ?? 0;
  process.setegid?.(account.gid);
  process.seteuid?.(account.uid);
  try {
    return work();
  } finally {
    process.seteuid?.(0);
    process.setegid?.(ownGroup);
  }
}

export function canRead(path: string, account: Account): boolean {
  return spawnSync('/bin/sh', ['-c', 'test -r "$1"', 'sh', path], { ...account, cwd: '/' }).status === 0;
}

/** The outermost part of `path` that the account owns or can write, and so could put something else in its place. */
export function replaceablePart(path: string, account: Account): string | undefined {
  const outer = dirname(path) === path ? undefined : replaceablePart(dirname(path), account);
  const status = statSync(path, { throwIfNoEntry: false });
  if (outer || !status) return outer;
  const isWritable = status.mode & (status.gid === account.gid ? 0o022 : 0o002) && !(status.mode & 0o1000);
  return status.uid === account.uid || isWritable ? path : undefined;
}

/** The outermost existing part of `path` that the account can neither enter nor run, if there is one. */
export function barrierTo(path: string, account: Account | undefined): string | undefined {
  if (!account || dirname(path) === path) return undefined;
  const outer = barrierTo(dirname(path), account);
  if (outer || !existsSync(path)) return outer;
  return spawnSync('/bin/sh', ['-c', 'test -x "$1"', 'sh', path], { ...account, cwd: '/' }).status === 0
    ? undefined
    : path;
}
