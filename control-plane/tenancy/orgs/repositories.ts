import { ForgeError } from '../../../plugin/api.ts';
import type { ForgeRepository } from '../../../plugin/directory.ts';
import { recordAudit, SYSTEM_ACTOR } from '../audit/record.ts';
import type { RowOf } from '../../platform/database/table.ts';
import { repositories } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import { tenantBySlug } from './tenants.ts';

export type Repository = RowOf<typeof repositories>;
type Sighting = Pick<Repository, 'id' | 'org_id' | 'owner' | 'name' | 'default_branch'>;

export function sightingOf(found: ForgeRepository, orgId: number | null): Sighting {
  const { id, owner, name, defaultBranch } = found;
  return { id, org_id: orgId, owner: owner.toLowerCase(), name, default_branch: defaultBranch };
}

export function isUpToDate(known: Repository | undefined, seen: Sighting): boolean {
  const names = Object.keys(seen) as (keyof Sighting)[];
  return known?.deleted_at === null && names.every((name) => known[name] === seen[name]);
}

/** Null when the owner is a user. An organisation becomes a tenant by this. */
export async function orgIdOfOwner(services: Services, { owner, ownerId }: ForgeRepository): Promise<number | null> {
  if ((await tenantBySlug(services, owner))?.id === ownerId) return ownerId;
  if (await services.directory.userById(ownerId)) return null;
  throw new ForgeError("a repository's owner was renamed or deleted while it was being read");
}

/** Asks the forge about one repository by its id, and records the answer. Undefined for one that we never saw. */
export async function refreshRepository(services: Services, id: number): Promise<Repository | undefined> {
  const found = await services.directory.repositoryById(id);
  if (found) await recordRepository(services, found);
  else await recordDeletion(services, id);
  return services.db.of(repositories).find({ id });
}

/** Takes what the forge has just said. An item of a long listing may be stale: use `refreshRepository` for that. */
export async function recordRepository(services: Services, found: ForgeRepository): Promise<void> {
  const { db } = services;
  const { id } = found;
  if (isUpToDate(await db.of(repositories).find({ id }), sightingOf(found, found.ownerId))) return;
  const seen = sightingOf(found, await orgIdOfOwner(services, found));
  await db.of(repositories).createAll([seen], { ignoreDuplicates: true });
  await db.transaction(async () => {
    const before = (await db.of(repositories).lock({ id }))!;
    const isTransfer = before.org_id !== seen.org_id;
    const previous = isTransfer && { previous_org_id: before.org_id, previous_owner: before.owner };
    await db.of(repositories).update({ id }, { ...seen, ...previous, deleted_at: null });
    if (isTransfer) {
      for (const feature of services.features)
        await feature.onRepositoryLeft?.(services, before, 'repository_transferred');
      // Neither organisation's chain names the other, which may be private.
      await auditChange(services, before, 'repository.transferred_out');
      await auditChange(services, seen, 'repository.transferred_in');
    } else if (before.name !== seen.name) {
      await auditChange(services, seen, 'repository.renamed', { from: before.name });
    }
  });
}

function recordDeletion(services: Services, id: number): Promise<void> {
  const { db, clock } = services;
  return db.transaction(async () => {
    const before = await db.of(repositories).lock({ id });
    if (!before || before.deleted_at) return;
    await db.of(repositories).update({ id }, { deleted_at: clock.now() });
    for (const feature of services.features) await feature.onRepositoryLeft?.(services, before, 'repository_deleted');
    await auditChange(services, before, 'repository.deleted');
  });
}

async function auditChange(
  services: Services,
  { id, org_id, name }: Sighting,
  action: string,
  more = {},
): Promise<void> {
  if (org_id === null) return;
  const fields = { repo_id: id, repo: name, ...more };
  await recordAudit(services, { orgId: org_id, actor: SYSTEM_ACTOR, action, fields });
}
