import type { Command } from 'commander';
import type { Services } from '../control-plane/platform/services.ts';
import type { ServerSettings } from '../control-plane/platform/core/settings.ts';
import { actAs, serverAccount } from '../plugin/install/home-owner.ts';
import { contextOf } from './command.ts';

/** Root opens no file of the server's: it becomes that user, once it has built what that user could not. */
export async function actAsServer(home: string, settings: ServerSettings): Promise<void> {
  const { ensureSqliteAddon } = await import('../control-plane/operations/setup/sqlite-addon.ts');
  if (!settings.FORGEWARD_DATABASE_URL) ensureSqliteAddon();
  actAs(serverAccount(home), home);
}

/** Runs a command's work on a migrated database. The control plane loads only now, so that other commands start fast. */
export async function withServices<Result>(
  command: Command,
  work: (services: Services) => Promise<Result>,
  { isReadOnly = false } = {},
): Promise<Result> {
  const { home, settings } = contextOf(command);
  const [{ openCheckedServices }, { migrate }, { requireSiteKeys }] = await Promise.all([
    import('../control-plane/operations/setup/database.ts'),
    import('../control-plane/platform/database/migrate.ts'),
    import('../control-plane/server/replicas/site-keys.ts'),
  ]);
  await actAsServer(home, settings.server);
  const services = await openCheckedServices(home, settings.server);
  try {
    if (!isReadOnly) await requireSiteKeys(services);
    await migrate(services.db);
    return await work(services);
  } finally {
    await services.db.close();
  }
}
