import { Op } from 'sequelize';
import type { Where } from '../../platform/database/rows.ts';
import type { RowOf } from '../../platform/database/table.ts';
import { componentSubjects, deployments, environments } from '../tables.ts';
import type { Services } from '../../platform/services.ts';

/** Lowest first. What runs in several environments takes the highest class. */
export const ENVIRONMENT_CLASSES = ['sandbox', 'development', 'test', 'production'] as const;
export type EnvironmentClass = (typeof ENVIRONMENT_CLASSES)[number];

/** The class of what no deployment runs. */
export const DEFAULT_CLASS: EnvironmentClass = 'development';

type Subject = RowOf<typeof componentSubjects>;

function runs(deployment: RowOf<typeof deployments>, subject: Subject): boolean {
  if (subject.kind === 'image') return deployment.image === subject.name && deployment.digest === subject.ref;
  if (deployment.repo_id !== subject.repo_id) return false;
  return (
    deployment.ref === subject.ref || (subject.commit_sha !== null && deployment.commit_sha === subject.commit_sha)
  );
}

/** Sets the class of the subjects that match `which` from the deployments that are live. */
export async function classify({ db }: Services, orgId: number, which: Where<typeof componentSubjects>): Promise<void> {
  const known = await db.of(environments).findAll({ org_id: orgId });
  const classOf = new Map(known.map((environment) => [environment.id, environment.class]));
  const live = await db.of(deployments).findAll({ org_id: orgId, ended_at: null });
  for (const subject of await db.of(componentSubjects).findAll({ [Op.and]: [which, { org_id: orgId }] })) {
    const classes = live.filter((one) => runs(one, subject)).map((one) => classOf.get(one.environment_id));
    const environment = ENVIRONMENT_CLASSES.findLast((name) => classes.includes(name)) ?? null;
    if (environment !== subject.environment) await db.of(componentSubjects).update({ id: subject.id }, { environment });
  }
}
