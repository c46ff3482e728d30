import { Op } from 'sequelize';
import type { Payload } from '../../../plugin/events/payloads.ts';
import { commitOf } from '../../../plugin/statuses.ts';
import type { Where } from '../../platform/database/rows.ts';
import { componentSubjects, componentUsages, findings, scans, scanTargets } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import { NO_VERDICT } from './write.ts';

/** For a branch or tag that has been deleted, or without `ref` for a whole repository. Its images stay. */
export function retireRepository(services: Services, orgId: number, repoId: number, ref?: string): Promise<void> {
  const which = { repo_id: repoId, ...(ref !== undefined && { ref }) };
  return retire(services, orgId, { ...which, image: null }, { ...which, kind: 'repository' });
}

/** An event may come late, when the name is in use again, so the forge has the last word. */
export async function retireDeletedRef(event: Payload<'delete'>, services: Services): Promise<void> {
  const { id, owner } = event.repository;
  const ref = `refs/${event.ref_type === 'tag' ? 'tags' : 'heads'}/${event.ref}`;
  if (!(await services.db.of(scanTargets).find({ org_id: owner.id, repo_id: id, ref }))) return;
  const repository = await services.directory.repositoryById(id);
  if (repository && (await commitOf(services.forge, repository, ref))) return;
  await retireRepository(services, owner.id, id, ref);
}

/** For a digest that the registry no longer has. Its components stay current while a deployment runs it. */
export function retireImage(services: Services, orgId: number, image: string, digest: string): Promise<void> {
  return services.db.transaction(async () => {
    const subject = { kind: 'image', name: image, ref: digest } as const;
    await services.db.of(scans).delete({ org_id: orgId, image, digest });
    await services.db.of(componentSubjects).update({ ...subject, org_id: orgId }, { image_tags: [] });
    await retire(services, orgId, { image, revision: digest }, { ...subject, environment: null });
  });
}

function retire(
  { db, clock }: Services,
  orgId: number,
  targets: Where<typeof scanTargets>,
  subjects: Where<typeof componentSubjects>,
): Promise<void> {
  const idsOf = (rows: { id: number }[]): number[] => rows.map(({ id }) => id);
  return db.transaction(async () => {
    const now = clock.now();
    const targetIds = idsOf(await db.of(scanTargets).findAll({ [Op.and]: [targets, { org_id: orgId }] }));
    await db.of(scanTargets).update({ id: targetIds }, { revision: null, scan_id: 0 });
    await db.of(findings).update({ target_id: targetIds, cleared_at: null }, { cleared_at: now, ...NO_VERDICT });
    const subjectIds = idsOf(await db.of(componentSubjects).findAll({ [Op.and]: [subjects, { org_id: orgId }] }));
    await db.of(componentUsages).update({ subject_id: subjectIds, removed_at: null }, { removed_at: now });
  });
}
