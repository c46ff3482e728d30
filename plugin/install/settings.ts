import {
  accessSync,
  closeSync,
  constants,
  fstatSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  openSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { AppIni } from '../app-ini.ts';
import { isRoot } from '../host/accounts.ts';
import type { Site } from './site.ts';

/** The forge copies this section of app.ini to its git configuration at every start, and never removes a key. */
export const GIT_SECTION = 'git.config';

export function gitSetting(site: Site, key: string): string | undefined {
  const result = site.git.try(['config', '--file', site.gitConfigFile, '--get', key]);
  if (!result.ok && result.output) throw new Error(`cannot read ${site.gitConfigFile}: ${result.output}`);
  return result.ok ? result.stdout : undefined;
}

/** Sets a key, or removes it for `undefined`, and says whether that was a change. */
export function setGitSetting(site: Site, key: string, value: string | undefined): boolean {
  if (gitSetting(site, key) === value) return false;
  const change = value === undefined ? ['--unset-all', key] : ['--replace-all', key, value];
  site.git.run(['config', '--file', site.gitConfigFile, ...change]);
  return true;
}

export function appIniOf(site: Site): AppIni | undefined {
  return site.target.kind === 'forge' ? AppIni.read(site.target.path) : undefined;
}

/** Applies an edit to the site's app.ini, if it has one. When that is a change, gives the backup made before it. */
export function editAppIni(site: Site, home: string, edit: (ini: AppIni) => void): string | undefined {
  const ini = appIniOf(site);
  if (!ini) return undefined;
  const { path } = site.target;
  const before = ini.toBuffer();
  edit(ini);
  const after = ini.toBuffer();
  // An edit that takes its keys out and puts them back may change only their order.
  const linesOf = (content: Buffer): string => content.toString('latin1').split(/\r?\n/).sort().join('\n');
  if (linesOf(after) === linesOf(before)) return undefined;
  try {
    accessSync(path, constants.W_OK);
  } catch (cause) {
    throw new Error(`cannot write ${path}: make it writable${isRoot() ? '' : ', or run this as root'}`, { cause });
  }

  // app.ini holds the forge's secrets.
  const backups = join(home, 'backups');
  mkdirSync(backups, { recursive: true, mode: 0o700 });
  const backup = join(backups, `${basename(path)}.${new Date().toISOString().replace(/[-:]/g, '')}`);
  writeFileSync(backup, before, { flag: 'wx', mode: 0o600 });

  // Written in place, so that its owner, mode, links and any bind mount stay.
  const isRoots = lstatSync(path).uid === 0;
  const file = openSync(path, 'r+');
  try {
    if (isRoot() && !isRoots && fstatSync(file).uid === 0)
      throw new Error(`${path} is another user's link to a file of root's`);
    writeFileSync(file, after);
    ftruncateSync(file, after.length);
  } finally {
    closeSync(file);
  }
  return backup;
}
