import type { ForgeOrg } from '../../plugin/directory.ts';
import { recordAudit, SYSTEM_ACTOR } from '../audit/record.ts';
import { coalesce } from '../core/coalesce.ts';
import type { RowOf } from '../database/table.ts';
import { orgs } from '../migrations/0001-core.ts';
import { perServices, type Services } from '../services.ts';

export type Org = RowOf<typeof orgs>;

const bySlug = perServices((services) =>
  coalesce(async (slug: string) => {
    const found = await services.directory.orgBySlug(slug);
    return found && adopt(services, found);
  }),
);

/** The organisation that has this name in the forge right now. Every one is a tenant, with no step to make it so. */
export function tenantBySlug(services: Services, slug: string): Promise<Org | undefined> {
  return bySlug(services)(slug.toLowerCase());
}

/** An organisation with its present slug, which is safe to use in a call to the forge. Undefined once it is deleted. */
export async function tenantById(services: Services, id: number): Promise<Org | undefined> {
  const known = await services.db.of(orgs).find({ id });
  if (known?.deleted_at) return undefined;
  const underOldName = known && (await tenantBySlug(services, known.slug));
  if (underOldName?.id === id) return underOldName;
  const found = (await services.directory.orgs()).find((org) => org.id === id);
  return found && adopt(services, found);
}

/** Brings our record of an organisation in line with the forge's. */
export async function adopt(services: Services, { id, slug, displayName }: ForgeOrg): Promise<Org> {
  const { db, clock } = services;
  const current = { slug, display_name: displayName, deleted_at: null };
  const known = await db.of(orgs).find({ id });
  if (known?.slug === slug && known.display_name === displayName && !known.deleted_at) return known;

  await db.of(orgs).createAll([{ id, ...current, created_at: clock.now() }], { ignoreDuplicates: true });
  return db.transaction(async () => {
    const before = (await db.of(orgs).lock({ id }))!;
    await db.of(orgs).update({ id }, current);
    if (before.slug !== slug) {
      const fields = { from: before.slug, to: slug };
      await recordAudit(services, { orgId: id, actor: SYSTEM_ACTOR, action: 'org.renamed', fields });
    }
    return { ...before, ...current };
  });
}
