import { MANIFEST_FILE, packageFiles, packageVersions, type VersionName } from '../../../plugin/packages.ts';
import { defineJobKind } from '../../platform/jobs/kind.ts';
import { enqueue } from '../../platform/jobs/queue.ts';
import { registryPolicies, registryVersions } from '../tables.ts';
import { tenantById } from '../../tenancy/index.ts';
import type { Services } from '../../platform/services.ts';
import { storedPolicy } from './policies.ts';
import type { Policy, Tenant } from './rules/rule.ts';
import { scannersFor } from './scanners/choice.ts';
import { pathOf, scanOf } from './scans.ts';
import { keyHashOf, rememberVersion } from './versions.ts';

async function queueScans(services: Services, org: Tenant, policy: Policy, { type, name, version }: VersionName) {
  const scanners = scannersFor(services, policy, type);
  if (!scanners.length) return;
  for (const { name: file, sha256 } of (await packageFiles(services.forge, org.slug, { type, name, version })) ?? []) {
    const stored = { sha256, place: { type, name, version, file } };
    if ((type === 'container' && file === MANIFEST_FILE) || !pathOf(org, stored)) continue;
    for (const scanner of scanners) await scanOf(services, org, scanner, stored);
  }
}

/** Remembers a version that the forge has announced, and has its files scanned. */
export async function backfillVersion(services: Services, orgId: number, version: VersionName): Promise<void> {
  await rememberVersion(services, orgId, version);
  const policy = await storedPolicy(services, orgId);
  const org = policy.active.length ? await tenantById(services, orgId) : undefined;
  if (org) await queueScans(services, org, policy, version);
}

/** Does the same for every version that is new since the last backfill, or with `isFull` for all. */
export const backfillJob = defineJobKind<{ orgId: number; isFull: boolean }>({
  name: 'registry-survey',
  concurrency: 2,
  group: { of: ({ orgId }) => orgId, concurrency: 1 },
  async run({ orgId, isFull }, services, { signal }) {
    const versions = services.db.of(registryVersions);
    const policy = await storedPolicy(services, orgId);
    const org = policy.active.length ? await tenantById(services, orgId) : undefined;
    if (!org) return;
    if (isFull) await versions.update({ org_id: orgId }, { surveyed_id: null });
    const surveyed = new Set((await versions.findAll({ org_id: orgId })).map((row) => row.surveyed_id));
    for await (const version of packageVersions(services.forge, org.slug)) {
      signal.throwIfAborted();
      if (surveyed.has(version.id)) continue;
      await rememberVersion(services, orgId, version);
      await queueScans(services, org, policy, version);
      await versions.update({ org_id: orgId, key_hash: keyHashOf(version) }, { surveyed_id: version.id });
    }
  },
});

export function queueBackfill(services: Services, orgId: number, isFull: boolean): Promise<void> {
  return enqueue(services, backfillJob, { orgId, isFull }, { key: `${orgId} ${isFull}` });
}

export async function reconcilePackages(services: Services): Promise<void> {
  for (const { org_id } of await services.db.of(registryPolicies).findAll({}))
    await queueBackfill(services, org_id, false);
}
