import type { ServerSettings } from '../control-plane/core/settings.ts';
import { startServer } from '../control-plane/server.ts';
import type { Services } from '../control-plane/services.ts';
import { openCheckedServices } from '../control-plane/setup/database.ts';

/** All that `serve` and `demo` run. Import this file only when it is needed: it is slow to load. */
export async function startControlPlane(
  home: string,
  settings: ServerSettings,
): Promise<{ services: Services; stop(): Promise<void> }> {
  const services = await openCheckedServices(home, settings);
  const server = await startServer(services).catch(async (error: unknown) => {
    await services.db.close();
    throw error;
  });
  return {
    services,
    async stop() {
      await server.stop();
      await services.db.close();
    },
  };
}
