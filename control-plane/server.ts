import { once } from 'node:events';
import { createServer } from 'node:http';
import { createApp } from './app.ts';
import { migrate } from './database/migrate.ts';
import { FEATURES } from './features.ts';
import { MIGRATIONS } from './migrations/index.ts';
import type { Services } from './services.ts';

export interface RunningServer {
  stop(): Promise<void>;
}

/** Migrates, starts the features' own work, and listens. */
export async function startServer(services: Services): Promise<RunningServer> {
  await migrate(services.db, MIGRATIONS);
  const stoppers: (() => Promise<void>)[] = [];
  for (const feature of FEATURES) if (feature.start) stoppers.unshift(await feature.start(services));
  const server = createServer(createApp(services, FEATURES));
  await once(server.listen(services.settings.FORGEWARD_LISTEN), 'listening');
  return {
    async stop() {
      await new Promise((resolve) => server.close(resolve));
      for (const stop of stoppers) await stop();
    },
  };
}
