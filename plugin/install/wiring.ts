import { chmodSync, existsSync, lstatSync, mkdirSync, rmdirSync, rmSync, unlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { asAccount, barrierTo, nameOf } from '../host/accounts.ts';
import { isProgram, namesIn, readIfPresent } from '../host/files.ts';
import { replaceFile } from '../../hooks/files.ts';
import { inDispatcherFolder, isLockable } from './dispatcher-lock.ts';
import {
  dispatcherFolder,
  HOOKS_PATH,
  isDispatcherSetting,
  isOurScript,
  REPLACED_HOOKS_PATH,
  type Wiring,
} from './methods.ts';
import { waitForRunningPushes } from './running-pushes.ts';
import { appIniOf, editAppIni, GIT_SECTION, gitSetting, setGitSetting } from './settings.ts';
import type { Site } from './site.ts';

function scriptFault(site: Site, path: string, content: string): string | undefined {
  if (!existsSync(path)) return `${path} is missing`;
  const barrier = isProgram(path) ? barrierTo(path, site.account) : path;
  if (barrier === path) return `${path} is not executable, so git skips it and every hook behind it`;
  if (barrier) return `${nameOf(site.account)} cannot enter ${barrier}, so git skips ${path}`;
  return readIfPresent(path) === content ? undefined : `${path} was edited, or written for another Forgeward home`;
}

/** Every way in which the site differs from the wiring. */
export function wiringFaults(site: Site, { scripts, settings }: Wiring): string[] {
  const ini = appIniOf(site);
  const faults = Object.entries(scripts).map(([path, content]) => scriptFault(site, path, content));
  for (const [key, value] of Object.entries(settings)) {
    const compare = (file: string, actual: string | undefined) =>
      actual === value ? undefined : `${key} in ${file} is ${actual ?? 'not set'}, and should be ${value}`;
    faults.push(compare(site.gitConfigFile, gitSetting(site, key)));
    if (ini) faults.push(compare(site.target.path, ini.get(GIT_SECTION, key)));
  }
  return faults.filter((fault) => fault !== undefined);
}

function describeEdit(site: Site, backup: string | undefined): string[] {
  return backup ? [`Edited [${GIT_SECTION}] in ${site.target.path} (backup: ${backup})`] : [];
}

/** Puts the wiring in place and lists what that changed. Scripts come first, so that no setting leads nowhere. */
export function connect(site: Site, home: string, { scripts, settings }: Wiring, locks = true): string[] {
  const faulty = Object.entries(scripts).filter(([path, content]) => scriptFault(site, path, content));
  if (locks && HOOKS_PATH in settings && isLockable(site)) {
    const isToWrite = ([path]: string[]): boolean => faulty.some(([one]) => one === path) || lstatSync(path!).uid !== 0;
    const write = ([path, content]: string[]): void => replaceFile(basename(path!), content!, 0o755);
    inDispatcherFolder(site, () => Object.entries(scripts).filter(isToWrite).forEach(write), { locks: true });
  } else {
    asAccount(site.account, () => {
      for (const [path, content] of faulty) {
        const made = mkdirSync(dirname(path), { recursive: true });
        if (made || dirname(path) === dispatcherFolder(site)) chmodSync(dirname(path), 0o755);
        replaceFile(path, content, 0o755);
      }
    });
  }
  const written = faulty.length > 1 ? `${faulty.length} hooks in ${dispatcherFolder(site)}` : faulty[0]?.[0];
  const changes = written ? [`Wrote ${written}`] : [];

  const entries = Object.entries(settings);
  const backup = editAppIni(site, home, (ini) => {
    for (const [key, value] of entries) ini.claim(GIT_SECTION, key, value);
  });
  changes.push(...describeEdit(site, backup));

  // The forge would copy these from app.ini at its next start; setting them now spares it the restart.
  for (const [key, value] of entries) {
    const replaced = key === HOOKS_PATH ? gitSetting(site, key) : undefined;
    if (replaced && !isDispatcherSetting(replaced)) setGitSetting(site, REPLACED_HOOKS_PATH, replaced);
    if (setGitSetting(site, key, value)) changes.push(`Set ${key} in ${site.gitConfigFile}`);
  }
  return changes;
}

/** Takes the wiring out and lists what that changed. Scripts go last, for the same reason as they came first. */
export function disconnect(site: Site, home: string, { scripts, settings }: Wiring): string[] {
  const keys = Object.keys(settings).reverse();
  const isOurs = (key: string, value: string | undefined) => key !== HOOKS_PATH || isDispatcherSetting(value);
  const backup = editAppIni(site, home, (ini) => {
    for (const key of keys) ini.release(GIT_SECTION, key, (value) => isOurs(key, value));
  });
  const changes = describeEdit(site, backup);

  for (const key of keys) {
    const restored = key === HOOKS_PATH ? gitSetting(site, REPLACED_HOOKS_PATH) : undefined;
    if (isOurs(key, gitSetting(site, key)) && setGitSetting(site, key, restored)) {
      changes.push(`${restored ? 'Restored' : 'Unset'} ${key} in ${site.gitConfigFile}`);
    }
    if (restored) setGitSetting(site, REPLACED_HOOKS_PATH, undefined);
  }

  if (Object.keys(scripts).length > 0) waitForRunningPushes(site);
  const folder = HOOKS_PATH in settings ? dispatcherFolder(site) : undefined;
  if (folder && isLockable(site)) {
    const isScript = (name: string): boolean => join(folder, name) in scripts || isOurScript(name);
    inDispatcherFolder(
      site,
      () =>
        namesIn('.')
          .filter(isScript)
          .forEach((name) => unlinkSync(name)),
      { locks: false },
    );
  }
  asAccount(site.account, () => {
    const leftOver = folder ? namesIn(folder).map((name) => join(folder, name)) : [];
    for (const path of [...Object.keys(scripts), ...leftOver.filter(isOurScript)]) rmSync(path, { force: true });
    if (folder && existsSync(folder) && namesIn(folder).length === 0) rmdirSync(folder);
  });
  return [...changes, ...(folder ? [folder] : Object.keys(scripts)).map((path) => `Removed ${path}`)];
}
