import { Op } from 'sequelize';
import type { z } from 'zod';
import type { RowOf } from '../../platform/database/table.ts';
import { readable, repoNamer, type RepoNamer, requireImageAccess, writable } from '../findings/access.ts';
import { imageOf } from '../../../plugin/packages.ts';
import { pageOf } from '../../platform/http/paging.ts';
import { invalidField, notFound } from '../../platform/http/problems.ts';
import type { CallerByAccess } from '../../platform/http/route.ts';
import { isoOrNull } from '../../platform/http/schemas.ts';
import { deployments, environments } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import { classify } from './classes.ts';
import type { deploymentQuery, deploymentSchema, newDeploymentSchema } from './schemas.ts';

type Caller = CallerByAccess['member'];
type Row = RowOf<typeof deployments>;
type Deployment = z.input<typeof deploymentSchema>;

function shown(row: Row, nameOf: RepoNamer): Deployment {
  const { id, environment_name: environment, ref, commit_sha: commit, image, digest, deployed_by } = row;
  const times = { deployed_at: row.deployed_at.toISOString(), ended_at: isoOrNull(row.ended_at) };
  return { id, environment, repo: nameOf(row), ref, commit, image, digest, deployed_by, ...times };
}

export async function listDeployments(
  services: Services,
  caller: Caller,
  query: z.output<typeof deploymentQuery>,
): Promise<{ deployments: Deployment[]; next: string | null }> {
  const where = {
    org_id: caller.org.id,
    ...(await readable(services, caller, query.repo)),
    ...(query.environment && { environment_name: query.environment }),
    ...(query.is_current && { ended_at: query.is_current === 'true' ? null : { [Op.ne]: null } }),
  };
  const { rows, next } = await pageOf(services.db.of(deployments), where, query);
  const nameOf = await repoNamer(services, caller.org.id, rows);
  return { deployments: rows.map((row) => shown(row, nameOf)), next };
}

/** It replaces what ran of the same image, or else of the same repository, in that environment. */
export async function recordDeployment(
  services: Services,
  caller: Caller,
  given: z.output<typeof newDeploymentSchema>,
): Promise<Deployment> {
  const { db, clock } = services;
  const org_id = caller.org.id;
  if (!given.repo && !given.image) throw invalidField('repo', 'is required, unless an image is given');
  if (!given.image !== !given.digest) throw invalidField(given.image ? 'digest' : 'image', 'is required');
  const repository = given.repo ? await writable(services, caller, given.repo, 'repo') : undefined;
  const image = given.image ? imageOf(given.image, caller.org.slug).image : null;
  if (image) await requireImageAccess(services, caller, image, repository?.id);

  return db.transaction(async () => {
    const environment = await db.of(environments).lock({ org_id, name: given.environment });
    if (!environment)
      throw invalidField('environment', 'does not exist: create it with POST /orgs/{slug}/environments');
    const slot = { environment_id: environment.id, image };
    await endAll(services, org_id, image ? slot : { ...slot, repo_id: repository!.id });
    const row = await db.of(deployments).create({
      ...slot,
      org_id,
      environment_name: environment.name,
      repo_id: repository?.id,
      repo_name: repository?.name,
      ref: given.ref ?? (image ? null : `refs/heads/${repository!.defaultBranch}`.slice(0, 255)),
      commit_sha: given.commit,
      digest: given.digest,
      deployed_by: caller.principal.actor,
      deployed_at: clock.now(),
    });
    await reclassify(services, org_id, [row]);
    await caller.audit('deployment.recorded', { deployment_id: row.id, ...given });
    return shown(row, ({ repo_name }) => repo_name);
  });
}

export function endDeployment(services: Services, { org, audit }: Caller, id: number): Promise<Deployment> {
  const rows = services.db.of(deployments);
  return services.db.transaction(async () => {
    if (await endAll(services, org.id, { id })) await audit('deployment.ended', { deployment_id: id });
    const row = await rows.find({ id, org_id: org.id });
    if (!row) throw notFound('deployment');
    return shown(row, await repoNamer(services, org.id, [row]));
  });
}

export async function endAll(services: Services, orgId: number, which: Partial<Row>): Promise<number> {
  const rows = services.db.of(deployments);
  const live = await rows.findAll({ ...which, org_id: orgId, ended_at: null });
  await rows.update({ id: live.map(({ id }) => id) }, { ended_at: services.clock.now() });
  await reclassify(services, orgId, live);
  return live.length;
}

/** Sets the class of whatever these deployments run or ran. */
export function reclassify(services: Services, orgId: number, changed: Row[]): Promise<void> {
  const refs = { kind: 'repository', repo_id: changed.flatMap(({ repo_id }) => repo_id ?? []) } as const;
  const digests = {
    name: changed.flatMap(({ image }) => image ?? []),
    ref: changed.flatMap(({ digest }) => digest ?? []),
  };
  return classify(services, orgId, { [Op.or]: [refs, digests] });
}
