import { join, resolve } from 'node:path';
import { ForgeDirectory } from '../plugin/directory.ts';
import type { ForgeApi } from '../plugin/api.ts';
import { type Clock, systemClock } from './core/clock.ts';
import { connectForge } from './core/forge-connection.ts';
import { Keyring } from './core/keyring.ts';
import { createLog, type Log } from './core/log.ts';
import type { ServerSettings } from './core/settings.ts';
import { connectMysql, connectSqlite } from './database/connect.ts';
import { Database } from './database/database.ts';

export const API_PATH = '/_app/api/v1';

/** What routes, jobs and commands work with. */
export interface Services {
  home: string;
  /** Keys, checkpoints and archives: what replicas share outside the database. */
  sharedDir: string;
  /** The site root as clients reach it, without a final slash. */
  rootUrl: string;
  settings: ServerSettings;
  clock: Clock;
  log: Log;
  db: Database;
  keyring: Keyring;
  /** The native API as our site-admin service account. Names in its paths may have changed hands: see `orgs/tenants.ts`. */
  forge: ForgeApi;
  directory: ForgeDirectory;
}

export function sharedDirOf(home: string, settings: ServerSettings): string {
  return resolve(home, settings.FORGEWARD_SHARED_DIR ?? 'shared');
}

export function openKeyring(home: string, settings: ServerSettings): Keyring {
  return new Keyring(join(sharedDirOf(home, settings), 'keys'));
}

/** Does not migrate. Close with `services.db.close()`. */
export async function openServices(
  home: string,
  settings: ServerSettings,
  { clock = systemClock, log = createLog(settings.FORGEWARD_LOG_LEVEL) }: { clock?: Clock; log?: Log } = {},
): Promise<Services> {
  const { FORGEWARD_DATABASE_URL: url, FORGEWARD_LISTEN: listen } = settings;
  const keyring = openKeyring(home, settings);
  const forge = connectForge(settings, keyring);
  const host = listen.host.includes(':') ? `[${listen.host}]` : listen.host;
  return {
    home,
    sharedDir: sharedDirOf(home, settings),
    rootUrl: settings.FORGEWARD_ROOT_URL ?? `http://${host}:${listen.port}`,
    settings,
    clock,
    log,
    db: new Database(url ? connectMysql(url) : await connectSqlite(join(home, 'database', 'forgeward.sqlite'))),
    keyring,
    forge,
    directory: new ForgeDirectory(forge),
  };
}

/** State that a feature keeps in memory: one for each control plane, made on first use. */
export function perServices<State>(make: (services: Services) => State): (services: Services) => State {
  const made = new WeakMap<Services, State>();
  return (services) => {
    if (!made.has(services)) made.set(services, make(services));
    return made.get(services)!;
  };
}
