import { MANIFEST_FILE, packageFiles } from '../../../plugin/packages.ts';
import { setImageTags } from '../findings/ingest.ts';
import { imageDigests, imageVersions } from '../tables.ts';
import type { Org } from '../../platform/http/route.ts';
import type { Services } from '../../platform/services.ts';
import { ScanFailure } from './failure.ts';
import { readManifest } from './registry.ts';

export interface ImageVersion {
  id: number;
  name: string;
  version: string;
}

export const isTag = (version: string): boolean => !version.includes(':');

/** Asks the forge what a version holds now, and brings our rows in line. */
export async function refreshVersion(services: Services, org: Org, version: ImageVersion): Promise<void> {
  const rows = services.db.of(imageVersions);
  const image = version.name.toLowerCase();
  const key = { org_id: org.id, image, version: version.version.toLowerCase() };
  const before = (await rows.find(key))?.digest;
  await storeVersion(services, org, version);
  const after = (await rows.find(key))?.digest;
  for (const digest of before === after ? [] : [before, after]) {
    if (digest) await setImageTags(services, org.id, image, digest, await tagsOf(services, org.id, image, digest));
  }
}

async function tagsOf({ db }: Services, orgId: number, image: string, digest: string): Promise<string[]> {
  const versions = await db.of(imageVersions).findAll({ org_id: orgId, image, digest });
  return versions.map(({ version }) => version).filter(isTag);
}

async function storeVersion(services: Services, org: Org, { id, name, version }: ImageVersion): Promise<void> {
  const { db, forge, clock } = services;
  const image = name.toLowerCase();
  const key = { org_id: org.id, image, version: version.toLowerCase() };
  const files = await packageFiles(forge, org.slug, { type: 'container', name, version });
  const manifest = files?.find((file) => file.name === MANIFEST_FILE);
  if (!manifest) {
    await db.of(imageVersions).delete(key);
    return;
  }

  const digest = `sha256:${manifest.sha256}`;
  const digests = db.of(imageDigests);
  const which = { org_id: org.id, image, digest };
  const shape = (await digests.find(which)) ? undefined : await shapeOf(services, org, image, digest);
  await db.transaction(async () => {
    const seen = { version_id: id, digest, checked_at: clock.now() };
    await db.of(imageVersions).createAll([{ ...key, ...seen }], { ignoreDuplicates: true });
    await db.of(imageVersions).update(key, seen);
    if (shape) await digests.createAll([{ ...which, ...shape, order_ms: 0 }], { ignoreDuplicates: true });
    if (!isTag(version)) return;
    // The forge may keep a tag's id and date when the tag moves, so the order is the one in which we saw them.
    const newest = await digests.find({ org_id: org.id, image }, { order: [['order_ms', 'DESC']] });
    const order_ms = Math.max(clock.now().getTime(), (newest?.order_ms ?? 0) + 1);
    await digests.update({ ...which, order_ms: 0 }, { order_ms, basis: null });
  });
}

async function shapeOf({ forge }: Services, org: Org, image: string, digest: string) {
  try {
    const manifest = await readManifest(forge, { owner: org.slug, image }, digest);
    return { is_image: manifest.image !== undefined || manifest.children.length > 0, children: manifest.children };
  } catch (error) {
    // Its scan will fail, and say why.
    if (error instanceof ScanFailure) return { is_image: true, children: [] };
    throw error;
  }
}
