import { Op } from 'sequelize';
import { invalidField, Problem } from '../http/problems.ts';
import type { ForgeRepository } from '../../plugin/directory.ts';
import { repositories } from '../migrations/0004-push-protection.ts';
import { deployments, scanTargets } from '../migrations/0009-findings.ts';
import { type Member, resolveRepository, visibleRepositoryIds } from '../orgs/repository-access.ts';
import type { Services } from '../services.ts';

/** The condition on `repo_id` for what the caller may read, narrowed to `repo` if one is asked for. */
export async function readable(services: Services, caller: Member, repo?: string): Promise<{ repo_id?: number[] }> {
  if (repo === undefined)
    return caller.role === 'owner' ? {} : { repo_id: await visibleRepositoryIds(services, caller) };
  const resolved = await resolveRepository(services, caller, repo);
  if (!resolved) throw invalidField('repo', 'is not a repository of this organisation');
  return { repo_id: [resolved.repository.id] };
}

export async function writable(
  services: Services,
  caller: Member,
  repo: string,
  field: string,
): Promise<ForgeRepository> {
  const resolved = await resolveRepository(services, caller, repo);
  if (!resolved) throw invalidField(field, 'is not a repository of this organisation');
  if (resolved.permission === 'read') throw new Problem('forbidden', 'This needs write access to the repository.');
  return resolved.repository;
}

/** A member may speak for an image only through the repository that builds it. */
export async function requireImageAccess(
  { db }: Services,
  { org, role }: Member,
  image: string,
  repoId: number | undefined,
): Promise<void> {
  if (role === 'owner') return;
  const ofAnother = { org_id: org.id, image, repo_id: { [Op.ne]: repoId ?? 0 } };
  const isAnothers =
    (await db.of(scanTargets).find({ [Op.or]: [ofAnother, { ...ofAnother, repo_id: null }] })) ??
    (await db.of(deployments).find(ofAnother));
  if (repoId === undefined || isAnothers) {
    throw new Problem('forbidden', 'A member must give as "repo" the repository that this image is built from.');
  }
}

export type RepoNamer = (row: { repo_id: number | null; repo_name: string | null }) => string | null;

/** Follows renames, but not out of the organisation: what a repository's new owner calls it is theirs to know. */
export async function repoNamer(
  { db }: Services,
  orgId: number,
  rows: { repo_id: number | null }[],
): Promise<RepoNamer> {
  const ids = [...new Set(rows.flatMap(({ repo_id }) => repo_id ?? []))];
  const names = new Map(
    (await db.of(repositories).findAll({ org_id: orgId, id: ids })).map(({ id, name }) => [id, name]),
  );
  return ({ repo_id, repo_name }) => names.get(repo_id ?? 0) ?? repo_name;
}
