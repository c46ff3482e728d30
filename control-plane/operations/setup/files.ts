import { chmodSync, closeSync, existsSync, mkdirSync, openSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Account, asAccount, canRead, nameOf, replaceablePart } from '../../../plugin/host/accounts.ts';
import type { Site } from '../../../plugin/install/site.ts';
import type { ServerSettings } from '../../platform/core/settings.ts';
import { sharedDirOf } from '../../platform/services.ts';
import { sqlitePathOf } from './database.ts';
import { shareSettings } from './ownership.ts';

function secretPaths(home: string, settings: ServerSettings): string[] {
  const keys = join(sharedDirOf(home, settings), 'keys');
  const database = sqlitePathOf(home);
  const paths = [join(home, 'forgeward.env'), keys, join(keys, 'keyring.json'), dirname(database), database];
  return paths.filter((path) => existsSync(path));
}

/** Keeps our secrets to the server's account. */
export function securePaths(home: string, settings: ServerSettings, server: Account | undefined): string[] {
  if (server) shareSettings(home, server);
  const isServers = (path: string): boolean => !server || statSync(path).uid === server.uid;
  return asAccount(server, () => {
    if (!settings.FORGEWARD_DATABASE_URL) {
      // Made now, or a command that root runs first would leave the server a database that it cannot open.
      mkdirSync(dirname(sqlitePathOf(home)), { recursive: true, mode: 0o700 });
      closeSync(openSync(sqlitePathOf(home), 'a', 0o600));
    }
    const open = secretPaths(home, settings).filter((path) => isServers(path) && statSync(path).mode & 0o077);
    for (const path of open) chmodSync(path, statSync(path).mode & 0o700);
    return open.map((path) => `Closed ${path} to other users`);
  });
}

/** How the forge's user could get at our secrets. */
export function exposures(home: string, settings: ServerSettings, { account }: Site): string[] {
  const part = account && (replaceablePart(home, account) ?? replaceablePart(sharedDirOf(home, settings), account));
  if (!account || part) {
    return [
      `${part ?? home} belongs to the forge's user, ${nameOf(account)}, who can so reach our keys: use a home of another user`,
    ];
  }
  return secretPaths(home, settings)
    .filter((path) => canRead(path, account))
    .map((path) => `the forge's user can read ${path}: run "forgeward install" again`);
}
