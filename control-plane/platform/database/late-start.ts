import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND_MS } from '../core/clock.ts';
import { describeError } from '../core/log.ts';
import type { Services } from '../services.ts';
import { isSqliteOutOfRoom } from './connect.ts';
import { isDatabaseOutage } from './database.ts';

const RETRY_MS = SECOND_MS;

/** What must be done to a database before it is used, such as migrating it. */
type Preparation = (services: Services) => Promise<unknown>;

/** An empty file for each MySQL address at which this site has found its database. */
function markOf({ sharedDir }: Services, url: string): string {
  const { host, pathname, search } = new URL(url);
  return join(sharedDir, 'databases', createHash('sha256').update(`${host} ${pathname} ${search}`).digest('hex'));
}

/** An outage differs from a mistake in the settings in that the address has worked before, and nobody there refuses us. */
function isPassing(services: Services, error: unknown): boolean {
  const url = services.settings.FORGEWARD_DATABASE_URL;
  if (!url) return isSqliteOutOfRoom(error);
  const isRefused = /^ER_(\w*ACCESS_DENIED|BAD_DB)/.test(describeError(error).code ?? '');
  return isDatabaseOutage(error) && !isRefused && existsSync(markOf(services, url));
}

/** Whether a server may start in spite of this error. Its database is then held. */
export function holdForOutage(services: Services, error: unknown): boolean {
  if (!isPassing(services, error)) return false;
  services.db.isHeld = true;
  services.log.error({ err: error }, 'the database cannot be used: until it can, only git and the forge are served');
  return true;
}

/**
 * Git and the forge's pages pass through a server, so it starts without its database too, and refuses every query
 * until `prepare` has succeeded. Gives the function that ends the waiting.
 */
export async function prepareNowOrLater(services: Services, prepare: Preparation): Promise<() => Promise<void>> {
  try {
    if (!services.db.isHeld) await prepare(services).then(() => leaveMark(services));
  } catch (error) {
    if (!holdForOutage(services, error)) throw error;
  }
  const stopping = new AbortController();
  const waiting = prepareWhenBack(services, prepare, stopping.signal);
  return () => {
    stopping.abort();
    return waiting;
  };
}

async function leaveMark(services: Services): Promise<void> {
  const url = services.settings.FORGEWARD_DATABASE_URL;
  if (!url) return;
  const path = markOf(services, url);
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, '', { mode: 0o600 });
  } catch (err) {
    services.log.warn({ err }, 'cannot write to the shared directory');
  }
}

async function prepareWhenBack(services: Services, prepare: Preparation, signal: AbortSignal): Promise<void> {
  const { db, log } = services;
  let lastReason: string | undefined;
  while (db.isHeld && (await sleep(RETRY_MS, true, { signal }).catch(() => false))) {
    try {
      await db.releaseAfter(() => prepare(services));
      log.info('the database is back');
    } catch (err) {
      const { code, message } = describeError(err);
      const reason = `${code} ${message}`;
      if (reason !== lastReason) log.error({ err }, 'the database still cannot be used');
      lastReason = reason;
    }
  }
}
