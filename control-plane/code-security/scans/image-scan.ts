import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { commitOf } from '../../../plugin/statuses.ts';
import { openFindingsOf, recordScan, type Target } from '../findings/ingest.ts';
import type { JobRun } from '../../platform/jobs/kind.ts';
import type { Org } from '../../platform/http/route.ts';
import { analyseImage, type Reachability } from '../reachability/index.ts';
import type { Services } from '../../platform/services.ts';
import type { Workplace } from './engine.ts';
import { ScanFailure } from './failure.ts';
import { unpackLayers } from './layers.ts';
import { findVulnerabilities } from './osv-scanner.ts';
import { toolOf } from './plan.ts';
import { reasonOf, recordResult } from './record.ts';
import { downloadBlob, type ImageName, type Manifest, readLabels, readManifest } from './registry.ts';
import { sizeGuard, withScratch } from './scratch.ts';
import { catalogue } from './syft.ts';
import { judge } from './verdicts.ts';

const MAX_MANIFESTS = 64;

type ImageTarget = Extract<Target, { kind: 'image' }>;
type Platform = NonNullable<Manifest['image']>;

interface ImageScan {
  org: Org;
  target: ImageTarget;
  orderedAt: Date;
  isNew: boolean;
}

/** Scans every platform of a digest as one, and records the result. Gives false if it failed. */
export async function scanImage(services: Services, given: ImageScan, job: JobRun): Promise<boolean> {
  const { org, orderedAt, isNew } = given;
  const target = { ...given.target };
  const name = { owner: org.slug, image: target.image };
  const scan = { orgId: org.id, scanner: 'images', tool: toolOf('osv-scanner'), target, orderedAt } as const;
  try {
    const platforms = await platformsOf(services, name, target.digest);
    if (!platforms[0]) return true;
    target.source = await sourceOf(services, org, await readLabels(services.forge, name, platforms[0].config));
    if (isNew) await recordScan(services, { ...scan, outcome: 'pending' });

    await withScratch(services.home, async (scratch) => {
      const place = { services, scratch, signal: job.signal };
      const root = join(scratch, 'platforms');
      const { sbom, listing } = await catalogue(place, 'image', await unpack(place, name, platforms, root));
      await recordResult(services, { ...scan, tool: toolOf('syft') }, sbom);
      await recordResult(services, scan, await findVulnerabilities(place, listing));

      const findings = target.source ? await openFindingsOf(services, org.id, target, { withDismissed: true }) : [];
      if (!findings.length) return;
      await judge(place, { orgId: org.id, target, findings }, async (request) =>
        (await analyseImage(services, { ...request, folder: root })).map(withoutPlatformFolder),
      );
    });
    return true;
  } catch (error) {
    await recordScan(services, { ...scan, outcome: 'failed', reason: reasonOf(error, services, job) });
    return false;
  }
}

async function platformsOf({ forge }: Services, name: ImageName, digest: string): Promise<Platform[]> {
  const platforms: Platform[] = [];
  const digests = new Set([digest]);
  for (const next of digests) {
    const { image, children } = await readManifest(forge, name, next);
    if (image) platforms.push(image);
    for (const child of children) digests.add(child);
    if (digests.size > MAX_MANIFESTS) throw new ScanFailure(`the image has more than ${MAX_MANIFESTS} manifests`);
  }
  return platforms;
}

/** Anyone can write a label, so it counts only if it names a commit of the image's own organisation. */
async function sourceOf(services: Services, org: Org, labels: Record<string, string>): Promise<ImageTarget['source']> {
  const address = labels['org.opencontainers.image.source']?.toLowerCase().replace(/(\.git)?\/?$/, '') ?? '';
  const commit = labels['org.opencontainers.image.revision']?.toLowerCase() ?? '';
  const prefix = `${services.rootUrl}/${org.slug}/`.toLowerCase();
  if (!address.startsWith(prefix) || !/^[\da-f]{40}([\da-f]{24})?$/.test(commit)) return undefined;
  const repository = await services.directory.repository(org.slug, address.slice(prefix.length));
  if (repository?.ownerId !== org.id || (await commitOf(services.forge, repository, commit)) !== commit)
    return undefined;
  return { repoId: repository.id, commit };
}

async function unpack(place: Workplace, name: ImageName, platforms: Platform[], root: string): Promise<string[]> {
  const { services, scratch, signal } = place;
  const maxBytes = services.settings.FORGEWARD_SCAN_MAX_MB * 2 ** 20;
  const folders: string[] = [];
  for (const [index, platform] of platforms.entries()) {
    const count = sizeGuard('the image', maxBytes);
    const layers = platform.layers.map((_, at) => join(scratch, `layer-${at}`));
    for (const [at, digest] of platform.layers.entries())
      await downloadBlob(services.forge, name, digest, { path: layers[at]!, count, signal });
    const into = join(root, String(index));
    await unpackLayers({ layers, into, maxBytes }, signal);
    await Promise.all(layers.map((layer) => rm(layer)));
    folders.push(into);
  }
  return folders;
}

function withoutPlatformFolder(verdict: Reachability): Reachability {
  const { evidence } = verdict;
  if (!evidence || !('binary' in evidence)) return verdict;
  return { ...verdict, evidence: { ...evidence, binary: evidence.binary.replace(/^(\/?)\d+\//, '$1') } };
}
