import type { Command } from 'commander';
import type { Services } from '../control-plane/services.ts';
import { contextOf } from './command.ts';

/** Runs a command's work on a migrated database. The control plane loads only now, so that other commands start fast. */
export async function withServices<Result>(
  command: Command,
  work: (services: Services) => Promise<Result>,
  { isReadOnly = false } = {},
): Promise<Result> {
  const { home, settings } = contextOf(command);
  const [{ openCheckedServices }, { migrate }, { MIGRATIONS }, { handBack }, { requireSiteKeys }] = await Promise.all([
    import('../control-plane/setup/database.ts'),
    import('../control-plane/database/migrate.ts'),
    import('../control-plane/migrations/index.ts'),
    import('../control-plane/setup/ownership.ts'),
    import('../control-plane/replicas/site-keys.ts'),
  ]);
  const services = await openCheckedServices(home, settings.server);
  try {
    if (!isReadOnly) await requireSiteKeys(services);
    await migrate(services.db, MIGRATIONS);
    return await work(services);
  } finally {
    await services.db.close();
    handBack(home, settings.server);
  }
}
