import type { ServerSettings } from '../control-plane/platform/core/settings.ts';
import { holdForOutage } from '../control-plane/platform/database/late-start.ts';
import { startServer } from '../control-plane/server/server.ts';
import type { Services } from '../control-plane/platform/services.ts';
import { openCheckedServices } from '../control-plane/operations/setup/database.ts';
import { startScheduler } from '../cron/scheduler.ts';

/** All that `serve` and `demo` run. Import this file only when it is needed: it is slow to load. */
export async function startControlPlane(
  home: string,
  settings: ServerSettings,
): Promise<{ services: Services; stop(): Promise<void> }> {
  const services = await openCheckedServices(home, settings, holdForOutage);
  const parts: { stop(): Promise<void> }[] = [];
  const stop = async (): Promise<void> => {
    await Promise.all(parts.map((part) => part.stop()));
    await services.db.close();
  };
  try {
    parts.push(await startServer(services));
    if (settings.FORGEWARD_CRON === 'on') parts.push(await startScheduler(services));
  } catch (error) {
    await stop();
    throw error;
  }
  return { services, stop };
}
