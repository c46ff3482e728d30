import type { Command } from 'commander';
import type { Services } from '../control-plane/services.ts';
import { contextOf } from './command.ts';

/** Runs a command's work on a migrated database. The control plane loads only now, so that other commands start fast. */
export async function withServices<Result>(
  command: Command,
  work: (services: Services) => Promise<Result>,
): Promise<Result> {
  const { home, settings } = contextOf(command);
  const [{ openCheckedServices }, { migrate }, { MIGRATIONS }] = await Promise.all([
    import('../control-plane/setup/database.ts'),
    import('../control-plane/database/migrate.ts'),
    import('../control-plane/migrations/index.ts'),
  ]);
  const services = await openCheckedServices(home, settings.server);
  try {
    await migrate(services.db, MIGRATIONS);
    return await work(services);
  } finally {
    await services.db.close();
  }
}
