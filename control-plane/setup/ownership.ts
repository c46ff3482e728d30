// The server runs as the home's owner, and must be able to use what root's commands leave there.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hookPaths } from '../../hooks/home.ts';
import { isRoot } from '../../plugin/host/accounts.ts';
import { messageOf } from '../../plugin/host/files.ts';
import type { ServerSettings } from '../core/settings.ts';
import { sharedDirOf } from '../services.ts';

const IN_HOME = [
  'forgeward.env',
  'database',
  'access-spool',
  'intake-spool',
  'mail',
  'registry-hold',
  'scratch',
  'uploads',
];

/** What the server writes, and its settings. The hook and the engines stay root's. */
export function serverPaths(home: string, settings: ServerSettings): string[] {
  const { policy, spool } = hookPaths(home);
  const paths = [...IN_HOME.map((name) => join(home, name)), policy, spool, sharedDirOf(home, settings)];
  return paths.filter((path) => existsSync(path));
}

/** Gives root's files at and under the paths to the home's owner. Groups stay, since the forge goes by them. */
export function handOver(home: string, paths: string[]): void {
  const uid = statSync(home, { throwIfNoEntry: false })?.uid;
  if (!isRoot() || !uid || paths.length === 0) return;
  // chown walks by descriptor, so that a link put in a folder's place cannot lead it elsewhere.
  const args = ['-R', '-P', '-h', '--from=0', `+${uid}`, '--', ...paths];
  const { error, stderr } = spawnSync('chown', args, { encoding: 'utf8', env: { ...process.env, LC_ALL: 'C' } });
  // A running server removes files at any time.
  const fault = error?.message ?? stderr.split('\n').find((line) => line && !line.includes('No such file'));
  if (fault) throw new Error(`cannot give the files in ${home} to its owner: ${fault}`);
}

/** After a command of root's, in a home whose owner has the keys. Under any other, the server may be root itself. */
export function handBack(home: string, settings: ServerSettings): void {
  const shared = sharedDirOf(home, settings);
  const uid = statSync(home, { throwIfNoEntry: false })?.uid;
  if (!uid || lstatSync(join(shared, 'keys'), { throwIfNoEntry: false })?.uid !== uid) return;
  // The owner can change the settings, and so could name a directory of root's.
  const others = [hookPaths(home).spool, lstatSync(shared).uid === 0 && shared];
  const paths = serverPaths(home, settings).filter((path) => !others.includes(path));
  try {
    handOver(home, paths);
  } catch (error) {
    // The command has done its work, or has an error of its own to tell. BusyBox's chown always fails here.
    console.error(`Warning: ${messageOf(error)}`);
  }
}
