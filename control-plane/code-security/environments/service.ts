import { UniqueConstraintError } from 'sequelize';
import type { z } from 'zod';
import type { RowOf } from '../../platform/database/table.ts';
import { pageOf, type pageQuery } from '../../platform/http/paging.ts';
import { notFound, Problem } from '../../platform/http/problems.ts';
import type { CallerByAccess } from '../../platform/http/route.ts';
import { deployments, environments } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import type { EnvironmentClass } from './classes.ts';
import { endAll, reclassify } from './deployments.ts';
import type { environmentSchema, newEnvironmentSchema } from './schemas.ts';

type Owner = CallerByAccess['owner'];
type Row = RowOf<typeof environments>;
type Environment = z.input<typeof environmentSchema>;

function shown({ id, name, class: environmentClass, created_at }: Row): Environment {
  return { id, name, class: environmentClass, created_at: created_at.toISOString() };
}

export async function listEnvironments(
  { db }: Services,
  orgId: number,
  query: z.output<typeof pageQuery>,
): Promise<{ environments: Environment[]; next: string | null }> {
  const { rows, next } = await pageOf(db.of(environments), { org_id: orgId }, query, null);
  return { environments: rows.map(shown), next };
}

export async function createEnvironment(
  { db, clock }: Services,
  { org, audit }: Owner,
  given: z.output<typeof newEnvironmentSchema>,
): Promise<Environment> {
  try {
    return await db.transaction(async () => {
      const row = await db.of(environments).create({ ...given, org_id: org.id, created_at: clock.now() });
      await audit('environment.created', { environment_id: row.id, ...given });
      return shown(row);
    });
  } catch (error) {
    if (error instanceof UniqueConstraintError) throw new Problem('conflict', 'There is an environment of that name.');
    throw error;
  }
}

export function setClass(
  services: Services,
  { org, audit }: Owner,
  id: number,
  to: EnvironmentClass,
): Promise<Environment> {
  return services.db.transaction(async () => {
    const row = await locked(services, org.id, id);
    await services.db.of(environments).update({ id }, { class: to });
    await reclassify(
      services,
      org.id,
      await services.db.of(deployments).findAll({ environment_id: id, ended_at: null }),
    );
    await audit('environment.updated', { environment_id: id, name: row.name, from: row.class, class: to });
    return shown({ ...row, class: to });
  });
}

export function deleteEnvironment(services: Services, { org, audit }: Owner, id: number): Promise<void> {
  return services.db.transaction(async () => {
    const { name } = await locked(services, org.id, id);
    await services.db.of(environments).delete({ id });
    await endAll(services, org.id, { environment_id: id });
    await audit('environment.deleted', { environment_id: id, name });
  });
}

async function locked({ db }: Services, orgId: number, id: number): Promise<Row> {
  const row = await db.of(environments).lock({ id, org_id: orgId });
  if (!row) throw notFound('environment');
  return row;
}
