// Whoever owns the home directory can replace all that is in it. So root either takes the home, or acts as its owner.
import {
  chmodSync,
  chownSync,
  existsSync,
  lchownSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { hookPaths } from '../../hooks/home.ts';
import { replaceFile } from '../../hooks/files.ts';
import { type Account, asAccount, barrierTo, become, canRead, findAccount, isRoot, nameOf } from '../host/accounts.ts';

const OUR_CODE = fileURLToPath(import.meta.url);
/** What root reads in the home, with the mode of each. */
const TRUSTED_FILES = { 'forgeward.env': 0o640, 'installed.json': 0o644 };

/** The owner of a path, when we are root and that is another user. */
export function lesserOwnerOf(path: string): Account | undefined {
  const uid = isRoot() && statSync(path, { throwIfNoEntry: false })?.uid;
  return uid ? findAccount(uid) : undefined;
}

/** Who runs the control plane, when we are root and that is another user. The spool is theirs. */
export function serverAccount(home: string): Account | undefined {
  return lesserOwnerOf(home) ?? lesserOwnerOf(hookPaths(home).spool);
}

export function requireReach(account: Account, home: string): void {
  const barrier = barrierTo(process.execPath, account) ?? (canRead(OUR_CODE, account) ? undefined : OUR_CODE);
  if (barrier) {
    throw new Error(`${nameOf(account)} cannot use ${barrier}: put Node.js and Forgeward where all can, such as /opt`);
  }
  const closed = barrierTo(dirname(home), account);
  if (closed) throw new Error(`${nameOf(account)} cannot enter ${closed}: choose another --home`);
}

/** From here on the process is that user's, and in the forge's group for the hook's files. */
export function actAs(account: Account | undefined, home: string): void {
  if (!account) return;
  requireReach(account, home);
  const spool = lstatSync(hookPaths(home).spool, { throwIfNoEntry: false });
  become(account, spool?.uid === account.uid ? [spool.gid] : []);
}

function isAllRoots(path: string): boolean {
  const status = lstatSync(path);
  return status.uid === 0 && (!status.isDirectory() || readdirSync(path).every((name) => isAllRoots(join(path, name))));
}

/** Moves it out of the way, and removes what its owner may. Root would be led astray by links inside. */
export function discardUnlessRoots(path: string): void {
  const status = lstatSync(path, { throwIfNoEntry: false });
  if (!isRoot() || !status || isAllRoots(path)) return;
  const aside = `${path}.${randomUUID()}.discarded`;
  renameSync(path, aside);
  if (status.uid === 0) return;
  try {
    if (status.isDirectory()) {
      asAccount(status, () => readdirSync(aside).forEach((name) => rmSync(join(aside, name), { recursive: true })));
      rmdirSync(aside);
    } else rmSync(aside);
  } catch {
    // It stays where nothing looks for it.
  }
}

/** A copy, since its owner may hold the file open. It is read with that owner's rights, since it may be a link. */
function takeFile(path: string, mode: number, gid: number): void {
  const status = lstatSync(path, { throwIfNoEntry: false });
  if (!status?.uid) return;
  replaceFile(
    path,
    asAccount(status, () => readFileSync(path)),
    0o600,
  );
  chownSync(path, 0, gid);
  chmodSync(path, mode);
}

/** Makes the home, the settings and the record of targets root's. Its former owner stays the server's user. */
export function takeOverHome(given: string): string[] {
  if (!isRoot() || !existsSync(given)) return [];
  const home = realpathSync(given);
  const owner = lesserOwnerOf(home);
  const { mode } = statSync(home);
  if (owner) chownSync(home, 0, 0);
  if (owner || mode & 0o022) chmodSync(home, (mode & 0o755) | 0o011);

  const { spool, policy, permits } = hookPaths(home);
  for (const path of [spool, policy, join(home, 'backups'), permits]) {
    const status = lstatSync(path, { throwIfNoEntry: false });
    if (status?.isSymbolicLink() && status.uid !== 0) {
      throw new Error(`${path} is a link that ${nameOf(status)} made, which root does not follow: put a folder there`);
    }
  }
  const backups = lstatSync(join(home, 'backups'), { throwIfNoEntry: false });
  if (backups?.uid) lchownSync(join(home, 'backups'), 0, 0);
  if (owner && !existsSync(spool)) mkdirSync(spool, { mode: 0o700 });
  if (owner) lchownSync(spool, owner.uid, -1);

  const gid = serverAccount(home)?.gid ?? 0;
  for (const [name, fileMode] of Object.entries(TRUSTED_FILES)) takeFile(join(home, name), fileMode, gid);
  return owner ? [`Took ${given} from ${nameOf(owner)}, who keeps the server's folders in it`] : [];
}
