// The home is root's. The server's user has the folders that the server writes, and may read the settings.
import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  existsSync,
  lchownSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { preparePolicy } from '../../../hooks/install/deploy.ts';
import { hookPaths } from '../../../hooks/home.ts';
import { type Account, asAccount, findAccount, nameOf, replaceablePart } from '../../../plugin/host/accounts.ts';
import { namesIn, programsNamed } from '../../../plugin/host/files.ts';
import { requireReach, serverAccount } from '../../../plugin/install/home-owner.ts';
import { watchedPaths } from '../../../plugin/install/targets.ts';
import type { ServerSettings } from '../../platform/core/settings.ts';
import { sharedDirOf } from '../../platform/services.ts';

const DEFAULT_USER = 'forgeward';
const SERVER_FOLDERS = ['database', 'access-spool', 'intake-spool', 'registry-hold', 'scratch', 'uploads', '.cache'];

/** The folder itself goes last, so that its new owner cannot lead the walk elsewhere. */
function giveTree(path: string, uid: number): void {
  const status = lstatSync(path, { throwIfNoEntry: false });
  if (status?.uid !== 0) return;
  if (status.isSymbolicLink()) return;
  if (status.isDirectory()) for (const name of readdirSync(path)) giveTree(join(path, name), uid);
  lchownSync(path, uid, -1);
}

/** Follows a link only if root made it, as for a folder that was moved to another disk. */
function giveFolder(path: string, uid: number): void {
  if (!lstatSync(path, { throwIfNoEntry: false })) mkdirSync(path, { recursive: true, mode: 0o700 });
  if (lstatSync(path).uid === 0) giveTree(realpathSync(path), uid);
}

/** Settings that the server's user once could write may name any folder of root's. */
function giveSharedFolder(shared: string, account: Account): void {
  if (replaceablePart(dirname(shared), account)) return;
  const isOurs = existsSync(join(shared, 'keys', 'keyring.json'));
  if (isOurs || namesIn(shared).every((name) => name === 'lost+found')) giveFolder(shared, account.uid);
}

/** Gives the server's user what root has made of its files. Groups stay, since the forge goes by them. */
export function handOver(home: string, settings: ServerSettings, account: Account): void {
  const { policy, spool } = hookPaths(home);
  if (!existsSync(policy)) preparePolicy(home);
  chmodSync(home, statSync(home).mode | 0o011);
  for (const name of SERVER_FOLDERS) giveFolder(join(home, name), account.uid);
  giveTree(join(home, 'mail'), account.uid);
  giveSharedFolder(sharedDirOf(home, settings), account);
  giveFolder(policy, account.uid);
  // The forge's group writes here, so root does not go in.
  chownSync(spool, account.uid, -1);
  shareSettings(home, account);
  for (const script of watchedPaths(home)) letGroupPass(dirname(script), statSync(spool).gid);
}

/** The server watches the hook's scripts, and is in the forge's group. The folders stay closed to listing. */
function letGroupPass(folder: string, gid: number): void {
  if (dirname(folder) !== folder) letGroupPass(dirname(folder), gid);
  const status = statSync(folder, { throwIfNoEntry: false });
  if (!status?.uid || status.gid !== gid || status.mode & 0o010) return;
  asAccount(status, () => chmodSync(folder, status.mode | 0o010));
}

export function shareSettings(home: string, { gid }: Account): void {
  const path = join(home, 'forgeward.env');
  if (!existsSync(path) || lstatSync(path).uid !== 0) return;
  chownSync(path, 0, gid);
  chmodSync(path, 0o640);
}

function addUser(name: string, home: string): Account {
  const [useradd = 'useradd'] = programsNamed('useradd', ['/usr/sbin']);
  const options = ['--system', '--user-group', '--no-create-home', '--home-dir', home, '--shell', '/usr/sbin/nologin'];
  const { error, stderr } = spawnSync(useradd, [...options, '--', name], { encoding: 'utf8' });
  const account = findAccount(name);
  if (account) return account;
  throw new Error(`cannot add the user ${name} (${error?.message ?? stderr.trim()}): name one with --user`);
}

/** Settles who runs the server: the named user, or the one who has its files, or a new one. Lists what that changed. */
export function settleServerUser(
  home: string,
  settings: ServerSettings,
  { named, forge }: { named?: string; forge?: Account },
): { account: Account; changes: string[] } {
  const present = serverAccount(home);
  const name = named ?? (present ? nameOf(present) : DEFAULT_USER);
  const known = findAccount(name);
  if (known?.uid === 0) throw new Error('the server must not run as root: name another --user');
  if (known && known.uid === forge?.uid) {
    throw new Error(`${name} runs the forge and must not have our keys: use a --user and a home of another user`);
  }
  if (present && present.uid !== known?.uid) {
    throw new Error(
      `the server's files in ${home} belong to ${nameOf(present)}: leave out --user, or give them to ${name}`,
    );
  }
  const account = known ?? addUser(name, home);
  requireReach(account, home);
  if (statSync(home).uid === 0) handOver(home, settings, account);
  const changes = [
    !known && `Added the system user ${name}`,
    !present && `Gave the server's files in ${home} to ${name}`,
  ];
  return { account, changes: changes.filter((change) => change !== false) };
}
