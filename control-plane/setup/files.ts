import { chmodSync, closeSync, existsSync, lchownSync, mkdirSync, openSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hookPaths } from '../../hooks/home.ts';
import { type Account, asAccount, canRead, nameOf, ownerToActAs } from '../../plugin/host/accounts.ts';
import type { Site } from '../../plugin/install/site.ts';
import type { ServerSettings } from '../core/settings.ts';
import { sharedDirOf } from '../services.ts';
import { sqlitePathOf } from './database.ts';

function secretPaths(home: string, settings: ServerSettings): string[] {
  const keys = join(sharedDirOf(home, settings), 'keys');
  const database = sqlitePathOf(home);
  const paths = [join(home, 'forgeward.env'), keys, join(keys, 'keyring.json'), dirname(database), database];
  return paths.filter((path) => existsSync(path));
}

/** Who will run `serve`, when that is not us: the home's owner, unless that is the forge. */
export function serverAccount(home: string, forge: Site): Account | undefined {
  const owner = ownerToActAs(home);
  return owner?.uid === forge.account?.uid ? undefined : owner;
}

/** Keeps our secrets to the server's account, which may also write the hook's policy and empty its spool. */
export function securePaths(home: string, settings: ServerSettings, server: Account | undefined): string[] {
  const { policy, spool } = hookPaths(home);
  // Their group stays the forge's.
  if (server) for (const folder of [policy, spool]) lchownSync(folder, server.uid, -1);
  return asAccount(server, () => {
    if (!settings.FORGEWARD_DATABASE_URL) {
      // Made now, or a command that root runs first would leave the server a database that it cannot open.
      mkdirSync(dirname(sqlitePathOf(home)), { recursive: true, mode: 0o700 });
      closeSync(openSync(sqlitePathOf(home), 'a', 0o600));
    }
    const open = secretPaths(home, settings).filter((path) => statSync(path).mode & 0o077);
    for (const path of open) chmodSync(path, statSync(path).mode & 0o700);
    return open.map((path) => `Closed ${path} to other users`);
  });
}

/** How the forge's user could get at our secrets. */
export function exposures(home: string, settings: ServerSettings, { account }: Site): string[] {
  if (!account || statSync(home).uid === account.uid) {
    return [
      `${home} belongs to the forge's user, ${nameOf(account)}, who can so reach our keys: use a home of another user`,
    ];
  }
  return secretPaths(home, settings)
    .filter((path) => canRead(path, account))
    .map((path) => `the forge's user can read ${path}: run "forgeward install" again`);
}
