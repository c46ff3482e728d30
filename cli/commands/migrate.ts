import type { Command } from 'commander';
import { contextOf, defineCommand } from '../command.ts';
import { actAsServer } from '../services.ts';

export function register(program: Command): void {
  const summary = 'bring the database up to date, as serve does when it starts';
  defineCommand(program, 'migrate', summary).action(async (_options: object, command: Command) => {
    const { home, settings } = contextOf(command);
    const [{ nameOfDatabase, openCheckedServices }, { migrate }, { MIGRATIONS }] = await Promise.all([
      import('../../control-plane/setup/database.ts'),
      import('../../control-plane/database/migrate.ts'),
      import('../../control-plane/migrations/index.ts'),
    ]);
    await actAsServer(home, settings.server);
    const { db } = await openCheckedServices(home, settings.server);
    try {
      for (const name of await migrate(db, MIGRATIONS)) console.log(`Applied ${name}`);
      console.log(`The database at ${nameOfDatabase(home, settings.server)} is up to date.`);
    } finally {
      await db.close();
    }
  });
}
