import { later, MINUTE_MS } from '../../platform/core/clock.ts';
import type { RowOf } from '../../platform/database/table.ts';
import { imageScanSummary, retireImage } from '../findings/ingest.ts';
import { defineJobKind } from '../../platform/jobs/kind.ts';
import { enqueue } from '../../platform/jobs/queue.ts';
import { imageDigests, imageVersions } from '../tables.ts';
import { tenantById } from '../../tenancy/index.ts';
import type { Services } from '../../platform/services.ts';
import { scanImage } from './image-scan.ts';
import { isTag } from './image-versions.ts';
import { imageBasis } from './plan.ts';
import { isDue, MAX_ATTEMPTS, retryTime } from './record.ts';

/** Clients push an index's manifests before the index, whose scan covers them. */
const WAIT_FOR_INDEX_MS = MINUTE_MS;

type Digest = RowOf<typeof imageDigests>;

interface DigestName {
  orgId: number;
  image: string;
  digest: string;
}

function isOwed(services: Services, row: Digest, basis: string): boolean {
  return row.is_image && row.parent === null && (row.basis !== basis || isDue(services, row.retry_at));
}

export const imageScan = defineJobKind<DigestName>({
  name: 'image-scan',
  concurrency: 1,
  group: { of: ({ orgId, image }) => `${orgId} ${image}`, concurrency: 1 },
  maxAttempts: MAX_ATTEMPTS,
  async run({ orgId, image, digest }, services, job) {
    const { db } = services;
    const which = { org_id: orgId, image, digest };
    const org = await tenantById(services, orgId);
    const basis = await imageBasis(services, orgId);
    const row = await db.of(imageDigests).find(which);
    const versions = (await db.of(imageVersions).findAll(which)).map(({ version }) => version);
    if (!org || !basis || !row || !versions.length || !isOwed(services, row, basis)) return;

    const target = { kind: 'image' as const, image, digest, tags: versions.filter(isTag) };
    const scan = { org, target, orderedAt: new Date(row.order_ms), isNew: row.basis === null };
    const retry_at = (await scanImage(services, scan, job)) ? null : retryTime(services);
    // A digest that got its first tag meanwhile is still owed a scan in its new place.
    await job.transaction(() => db.of(imageDigests).update({ ...which, order_ms: row.order_ms }, { basis, retry_at }));
    await settleImage(services, orgId, image, { basis, limit: 0 });
  },
});

/** Acts on an image's versions as we know them, and queues up to `limit` scans, newest first. Gives how many. */
export async function settleImage(
  services: Services,
  orgId: number,
  image: string,
  { basis, limit }: { basis: string | undefined; limit: number },
): Promise<number> {
  const { db, clock } = services;
  const which = { org_id: orgId, image };
  const rows = await db.of(imageDigests).findAll(which, { order: [['order_ms', 'DESC']] });
  const versions = await db.of(imageVersions).findAll(which);
  const stored = new Set(versions.map(({ digest }) => digest));
  const tagged = new Set(versions.filter(({ version }) => isTag(version)).map(({ digest }) => digest));
  const present = rows.filter(({ digest }) => stored.has(digest));

  const parents = new Map(present.flatMap(({ digest, children }) => children.map((child) => [child, digest])));
  for (const row of present) {
    const parent = tagged.has(row.digest) ? null : (parents.get(row.digest) ?? null);
    if (parent !== row.parent) await db.of(imageDigests).update({ id: row.id }, { parent });
    row.parent = parent;
  }

  // What a moved tag leaves behind goes only after its successor's scan, or an unscanned push would clear findings.
  const newest = present.find(({ is_image, parent }) => is_image && parent === null);
  const isScanned = async (row: Digest): Promise<boolean> =>
    basis === undefined
      ? (await imageScanSummary(services, orgId, image, row.digest))?.outcome === 'complete'
      : row.basis !== null && row.retry_at === null;
  if (!newest || (await isScanned(newest))) {
    for (const { id, digest } of rows.filter((row) => !stored.has(row.digest))) {
      await retireImage(services, orgId, image, digest);
      await db.of(imageDigests).delete({ id });
    }
  }

  if (basis === undefined) return 0;
  const unscannedFirst = present.toSorted((a, b) => Number(a.basis !== null) - Number(b.basis !== null));
  const owed = unscannedFirst.filter((row) => isOwed(services, row, basis)).slice(0, limit);
  for (const { digest } of owed) {
    const runAt = tagged.has(digest) ? undefined : later(clock.now(), WAIT_FOR_INDEX_MS);
    const key = `${orgId} ${image} ${digest} ${tagged.has(digest)}`;
    await enqueue(services, imageScan, { orgId, image, digest }, { key, runAt });
  }
  return owed.length;
}
