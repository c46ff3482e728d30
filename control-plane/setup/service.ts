// Makes the control plane a systemd service with a user of its own. It starts nothing.
import { spawnSync } from 'node:child_process';
import { lchownSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hookPaths } from '../../hooks/home.ts';
import { type Account, barrierTo, canRead, nameOf } from '../../plugin/host/accounts.ts';
import { programsNamed, readIfPresent, replaceFile } from '../../plugin/host/files.ts';
import { openSite, type Target } from '../../plugin/install/site.ts';
import type { ServerSettings } from '../core/settings.ts';
import { handOver, serverPaths } from './ownership.ts';
import { UNIT_HEADER, unitsFor } from './units.ts';

const DEFAULT_USER = 'forgeward';

export interface ServiceRequest {
  home: string;
  target: Target;
  settings: ServerSettings;
  /** Node and our main file. */
  program: [string, string];
}

function accountNamed(name: string): Account | undefined {
  const entry = spawnSync('getent', ['passwd', '--', name], { encoding: 'utf8' });
  const [, , uid, gid] = entry.status === 0 ? entry.stdout.split(':') : [];
  return uid ? { uid: Number(uid), gid: Number(gid) } : undefined;
}

function addUser(name: string, home: string): Account {
  const [useradd = 'useradd'] = programsNamed('useradd', ['/usr/sbin']);
  const options = ['--system', '--user-group', '--no-create-home', '--home-dir', home, '--shell', '/usr/sbin/nologin'];
  const { error, stderr } = spawnSync(useradd, [...options, '--', name], { encoding: 'utf8' });
  const account = accountNamed(name);
  if (!account) throw new Error(`cannot add the user ${name}: ${error?.message ?? stderr.trim()}`);
  return account;
}

function requireReach(account: Account, { home, program: [node, main] }: ServiceRequest): void {
  const barrier = barrierTo(node, account) ?? (canRead(main, account) ? undefined : main);
  if (barrier) {
    throw new Error(`${nameOf(account)} cannot use ${barrier}: put Node.js and Forgeward where all can, such as /opt`);
  }
  const closed = barrierTo(join(home, '..'), account);
  if (closed) throw new Error(`${nameOf(account)} cannot enter ${closed}: choose another --home`);
}

/** Gives the home to the named user, or else to the one who has it, or else to a new one. Lists what that changed. */
export function prepareServiceUser(request: ServiceRequest, named: string | undefined): string[] {
  const { home, target, settings } = request;
  const owner = statSync(home);
  const name = named ?? (owner.uid === 0 ? DEFAULT_USER : nameOf(owner));
  const known = accountNamed(name);
  if (known?.uid === 0) throw new Error('the server must not run as root: name another --user');
  if (known && known.uid === openSite(target).account?.uid) {
    throw new Error(`${name} runs the forge and must not have our keys: use a --user and a home of another user`);
  }
  if (owner.uid !== 0 && owner.uid !== known?.uid) {
    throw new Error(`${home} belongs to ${nameOf(owner)}: leave out --user, or give the home to ${name}`);
  }
  const account = known ?? addUser(name, home);
  const changes = known ? [] : [`Added the system user ${name}`];
  requireReach(account, request);
  if (owner.uid !== 0) return changes;
  lchownSync(home, account.uid, -1);
  handOver(home, serverPaths(home, settings));
  return [...changes, `Gave ${home} to ${name}`];
}

/** Lists what it changed. A unit that the operator wrote is kept under another name. */
export function writeUnits({ home, target, settings, program }: ServiceRequest, folder: string): string[] {
  const units = unitsFor({
    home,
    settings,
    program,
    user: nameOf(statSync(home)),
    forgeGroupId: statSync(hookPaths(home).spool).gid,
    forgeConfig: target.path,
  });
  mkdirSync(folder, { recursive: true });
  return [...units].flatMap(([name, text]) => {
    const path = join(folder, name);
    const present = readIfPresent(path);
    if (present === text) return [];
    const isOperators = present && !present.startsWith(UNIT_HEADER);
    if (isOperators) replaceFile(`${path}.orig`, present, 0o600);
    replaceFile(path, text, 0o644);
    return [`Wrote ${path}${isOperators ? `, and kept yours as ${name}.orig` : ''}`];
  });
}
