// The forge's lists are read page by page while it changes, so an item can be stale or missing. A list therefore only
// says what to look at: every change to a known record is confirmed by a question of its own.
import { Op } from 'sequelize';
import type { ForgeOrg, ForgeRepository } from '../../../plugin/directory.ts';
import { recordAudit, SYSTEM_ACTOR } from '../audit/record.ts';
import { markers, orgs, repositories } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import { isUpToDate, orgIdOfOwner, refreshRepository, type Repository, sightingOf } from './repositories.ts';
import type { Org } from '../../platform/http/route.ts';
import { tenantBySlug } from './tenants.ts';

const INSERT_BATCH = 500;

export async function reconcileOrgs(services: Services): Promise<{ orgs: ForgeOrg[]; deleted: number }> {
  // Read first, or one that is created during the listing would seem to be missing from it.
  const unlisted = byId(await services.db.of(orgs).findAll({ deleted_at: null }));
  const listed = await services.directory.orgs();
  for (const found of listed) {
    const known = unlisted.get(found.id);
    unlisted.delete(found.id);
    if (known?.slug !== found.slug || known.display_name !== found.displayName)
      await tenantBySlug(services, found.slug);
  }
  if (!unlisted.size) return { orgs: listed, deleted: 0 };

  // The forge finds no organisation by its id. So one is gone only if a list that held still lacks it, and its name too.
  const namesOf = (list: ForgeOrg[]): string => list.map(({ id, slug }) => `${id} ${slug}`).join();
  if (namesOf(await services.directory.orgs()) !== namesOf(listed)) return { orgs: listed, deleted: 0 };
  let deleted = 0;
  for (const org of unlisted.values()) {
    if ((await tenantBySlug(services, org.slug))?.id !== org.id && (await recordOrgDeletion(services, org))) deleted++;
  }
  return { orgs: listed, deleted };
}

function recordOrgDeletion(services: Services, { id, slug }: Org): Promise<boolean> {
  const { db, clock } = services;
  return db.transaction(async () => {
    if (!(await db.of(orgs).update({ id, slug, deleted_at: null }, { deleted_at: clock.now() }))) return false;
    const fields = { slug };
    for (const feature of services.features) Object.assign(fields, await feature.onOrgDeleted?.(services, id));
    await recordAudit(services, { orgId: id, actor: SYSTEM_ACTOR, action: 'org.deleted', fields });
    return true;
  });
}

/** Every repository in the forge. */
export async function reconcileRepositories(
  services: Services,
  signal?: AbortSignal,
): Promise<{ repositories: ForgeRepository[]; changed: number }> {
  const known = await services.db.of(repositories).findAll({ deleted_at: null });
  const listed = await services.directory.repositoriesAfter(0);
  const changed = await compare(services, known, listed, signal);
  await raiseMaxRepoId(services, listed);
  return { repositories: listed, changed };
}

/** One organisation's repositories, which takes in those that were transferred to it. */
export async function reconcileRepositoriesOf(services: Services, org: Org): Promise<void> {
  const known = await services.db.of(repositories).findAll({ org_id: org.id, deleted_at: null });
  await compare(services, known, await services.directory.repositories(org.slug));
  await settleReusedNames(services, [org.slug]);
}

/** Only the repositories made since the last look, which is usually one request. */
export async function recordNewRepositories(services: Services): Promise<void> {
  const listed = await services.directory.repositoriesAfter(await maxRepoId(services));
  if (!listed.length) return;
  await compare(services, [], listed);
  await raiseMaxRepoId(services, listed);
  await settleReusedNames(services, [...new Set(listed.map(({ owner }) => owner.toLowerCase()))]);
}

export async function maxRepoId({ db }: Services): Promise<number> {
  return (await db.of(markers).find({ name: 'max_repo_id' }))!.value;
}

/** Only after the repositories are stored, since a snapshot leaves out what is below this and not in its lists. */
async function raiseMaxRepoId({ db }: Services, listed: ForgeRepository[]): Promise<void> {
  const value = listed.reduce((highest, { id }) => Math.max(highest, id), 0);
  await db.of(markers).update({ name: 'max_repo_id', value: { [Op.lt]: value } }, { value });
}

/** When two of our records have one slug, the former holder was renamed or deleted, and must not speak for the name. */
async function settleReusedNames(services: Services, slugs: string[]): Promise<void> {
  const holders = await services.db.of(orgs).findAll({ slug: slugs, deleted_at: null });
  if (new Set(holders.map(({ slug }) => slug)).size < holders.length) await reconcileOrgs(services);
}

/** Gives the number of repositories that are new, or had to be asked about. */
async function compare(
  services: Services,
  known: Repository[],
  listed: ForgeRepository[],
  signal?: AbortSignal,
): Promise<number> {
  const rows = services.db.of(repositories);
  const doubtful = byId(known);
  const orgIds = new Map<number, number | null>();
  const unique = [...byId(listed).values()];
  let added = 0;
  for (let at = 0; at < unique.length; at += INSERT_BATCH) {
    const batch = unique.slice(at, at + INSERT_BATCH);
    const stored = byId(await rows.findAll({ id: batch.map(({ id }) => id) }));
    const fresh = [];
    for (const found of batch) {
      signal?.throwIfAborted();
      const row = stored.get(found.id);
      if (row && isUpToDate(row, sightingOf(found, row.org_id === null ? null : found.ownerId))) {
        doubtful.delete(row.id);
      } else if (row) {
        doubtful.set(row.id, row);
      } else {
        if (!orgIds.has(found.ownerId)) orgIds.set(found.ownerId, await orgIdOfOwner(services, found));
        fresh.push(sightingOf(found, orgIds.get(found.ownerId)!));
      }
    }
    await rows.createAll(fresh, { ignoreDuplicates: true });
    added += fresh.length;
  }
  for (const id of doubtful.keys()) {
    signal?.throwIfAborted();
    await refreshRepository(services, id);
  }
  return added + doubtful.size;
}

function byId<Item extends { id: number }>(items: Item[]): Map<number, Item> {
  return new Map(items.map((item) => [item.id, item]));
}
