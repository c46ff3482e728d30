import { createHash } from 'node:crypto';
import { packageFiles, versionKey, type VersionName } from '../../../plugin/packages.ts';
import { registryVersions } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import type { Tenant } from './rules/rule.ts';

export function keyHashOf(version: VersionName): string {
  return createHash('sha256').update(versionKey(version)).digest('hex');
}

export async function rememberVersion({ db }: Services, orgId: number, version: VersionName): Promise<void> {
  await db
    .of(registryVersions)
    .createAll([{ org_id: orgId, key_hash: keyHashOf(version) }], { ignoreDuplicates: true });
}

/** Asks the forge, so it holds from the moment of the deletion, however that was made. */
export async function isRetired(services: Services, org: Tenant, version: VersionName): Promise<boolean> {
  // A digest can only ever name the same content.
  if (version.type === 'container' && version.version.startsWith('sha256:')) return false;
  if (!(await services.db.of(registryVersions).find({ org_id: org.id, key_hash: keyHashOf(version) }))) return false;
  return !(await packageFiles(services.forge, org.slug, version));
}
