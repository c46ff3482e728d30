import { join } from 'node:path';
import { ForgeDirectory } from '../../plugin/directory.ts';
import { type Clock, systemClock } from '../platform/core/clock.ts';
import { connectForge } from '../platform/core/forge-connection.ts';
import { createLog, type Log } from '../platform/core/log.ts';
import type { ServerSettings } from '../platform/core/settings.ts';
import { connectMysql, connectSqlite } from '../platform/database/connect.ts';
import { Database } from '../platform/database/database.ts';
import { FEATURES } from './features.ts';
import { openKeyring, type Services, sharedDirOf } from '../platform/services.ts';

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
    features: FEATURES,
    forge,
    directory: new ForgeDirectory(forge),
  };
}
