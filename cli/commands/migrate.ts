import type { Command } from 'commander';
import { contextOf, defineCommand } from '../command.ts';
import { actAsServer } from '../services.ts';

export function register(program: Command): void {
  const summary = 'bring the database up to date, as serve does when it starts';
  defineCommand(program, 'migrate', summary).action(async (_options: object, command: Command) => {
    const { home, settings } = contextOf(command);
    const [{ nameOfDatabase, openCheckedServices }, { migrate }] = await Promise.all([
      import('../../control-plane/operations/setup/database.ts'),
      import('../../control-plane/platform/database/migrate.ts'),
    ]);
    await actAsServer(home, settings.server);
    const { db } = await openCheckedServices(home, settings.server);
    try {
      for (const name of await migrate(db)) console.log(`Applied ${name}`);
      console.log(`The database at ${nameOfDatabase(home, settings.server)} is up to date.`);
    } finally {
      await db.close();
    }
  });
}
