import { LoggableError } from '../../platform/core/log.ts';
import { isDatabaseOutage } from '../../platform/database/database.ts';
import { auditEvents } from '../../tenancy/index.ts';
import type { Services } from '../../platform/services.ts';
import { liveReplicas, unlessUnmigrated } from './comparison.ts';

/** The keys that this database is in use with: that of its newest audit event, and those of the running replicas. */
async function keysInUse(services: Services): Promise<string[]> {
  const newest = await unlessUnmigrated(services.db.of(auditEvents).find({}, { order: [['id', 'DESC']] }));
  const running = (await unlessUnmigrated(liveReplicas(services))) ?? [];
  return [...(/^\w+(?=\.)/.exec(newest?.signature ?? '') ?? []), ...running.map(({ key_id }) => key_id)];
}

/**
 * Throws when a MySQL database belongs to other keys. A host without the site's shared directory makes a keyring of its
 * own, and one audit event signed with that would break a chain for good. An outage is left for the caller to meet.
 */
export async function requireSiteKeys(services: Services): Promise<void> {
  const { db, keyring, settings, sharedDir } = services;
  if (db.dialect !== 'mysql') return;
  const inUse = await keysInUse(services).catch((error: unknown) => {
    if (isDatabaseOutage(error)) return [];
    throw error;
  });
  const missing = inUse.find((id) => !keyring.has(id) && id !== settings.FORGEWARD_LOST_KEY);
  if (missing === undefined) return;
  throw new LoggableError(
    `this database is used with the key ${missing}, which is not in ${sharedDir}. Set FORGEWARD_SHARED_DIR to the ` +
      'directory of the other replicas, or mount or restore it. If that key is lost for good, set ' +
      `FORGEWARD_LOST_KEY=${missing}: what it encrypted or signed then stays unreadable`,
  );
}
