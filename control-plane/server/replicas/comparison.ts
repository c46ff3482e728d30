import { Op } from 'sequelize';
import { later, SECOND_MS } from '../../platform/core/clock.ts';
import type { RowOf } from '../../platform/database/table.ts';
import { replicas } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import { hasMarker } from '../../platform/core/replica-markers.ts';
import { differingTraits, type Traits } from './traits.ts';

export type Replica = RowOf<typeof replicas>;

/** A replica that has not renewed its row for this long has stopped. */
const SILENT_MS = 30 * SECOND_MS;

export function liveReplicas({ db, clock }: Services): Promise<Replica[]> {
  const since = later(clock.now(), -SILENT_MS);
  return db.of(replicas).findAll({ seen_at: { [Op.gt]: since } }, { order: [['name', 'ASC']] });
}

/** For a look at a database that may not have been migrated yet. */
export function unlessUnmigrated<Found>(query: Promise<Found>): Promise<Found | undefined> {
  return query.catch((error: { parent?: { code?: string } }) => {
    if (/^ER_(NO_SUCH_TABLE|BAD_FIELD_ERROR)$/.test(error.parent?.code ?? '')) return undefined;
    throw error;
  });
}

/** A sentence for each way in which these replicas are set up differently from this host. */
export async function disagreementsWith(services: Services, ours: Traits, others: Replica[]): Promise<string[]> {
  const found = await Promise.all(others.map((other) => disagreementsWithOne(services, ours, other)));
  return [...new Set(found.flat())];
}

async function disagreementsWithOne(services: Services, ours: Traits, other: Replica): Promise<string[]> {
  const { id, name, key_id, traits } = other;
  // Its traits were hashed with that key, so they would all seem to differ.
  if (key_id !== services.keyring.currentId) {
    return [`the replica ${name} has other keys: give all the same FORGEWARD_SHARED_DIR, and restart them`];
  }
  const found = differingTraits(ours, traits).map((trait) => `the replica ${name} differs in ${trait}`);
  // It takes its row away before its file, so one that has just stopped is not mistaken for this.
  if (!(await hasMarker(services.sharedDir, id)) && (await services.db.of(replicas).find({ id }))) {
    found.push(`the replica ${name} does not write to this FORGEWARD_SHARED_DIR: all need one directory, not copies`);
  }
  return found;
}
