import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import type { ForgeApi } from '../../../plugin/api.ts';
import { imagePath, openContent } from '../../../plugin/packages.ts';
import { ScanFailure } from './failure.ts';

const MAX_JSON_BYTES = 16 * 2 ** 20;

export interface ImageName {
  /** The organisation's slug, just confirmed. */
  owner: string;
  image: string;
}

const descriptor = z.object({ digest: z.string().regex(/^sha256:[\da-f]{64}$/), mediaType: z.string().default('') });
const manifestSchema = z.object({
  config: descriptor.nullish(),
  layers: z.array(descriptor).nullish(),
  manifests: z.array(descriptor).nullish(),
});
const configSchema = z.object({ config: z.object({ Labels: z.record(z.string(), z.string()) }) });

export interface Manifest {
  /** An index's manifests. */
  children: string[];
  /** Absent for an index, and for a signature, an attestation, a chart or another artifact. */
  image?: { config: string; layers: string[] };
}

async function* verified(
  forge: ForgeApi,
  { owner, image }: ImageName,
  path: `${'blobs' | 'manifests'}/${string}`,
  count: (bytes: number) => void,
  signal?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const response = await openContent(forge, `${imagePath(owner, image)}/${path}`, signal);
  if (!response?.body) throw new ScanFailure('the registry lacks a part of the image');
  const hash = createHash('sha256');
  for await (const piece of response.body as AsyncIterable<Uint8Array>) {
    count(piece.length);
    hash.update(piece);
    yield piece;
  }
  if (!path.endsWith(`:${hash.digest('hex')}`)) throw new ScanFailure('a part of the image does not match its digest');
}

async function readJson(
  forge: ForgeApi,
  name: ImageName,
  path: `${'blobs' | 'manifests'}/${string}`,
): Promise<unknown> {
  let size = 0;
  const count = (bytes: number): void => {
    size += bytes;
    if (size > MAX_JSON_BYTES)
      throw new ScanFailure(`the image's manifest or configuration is larger than ${MAX_JSON_BYTES / 2 ** 20} MiB`);
  };
  const text = String(await buffer(verified(forge, name, path, count, AbortSignal.timeout(60_000))));
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export async function readManifest(forge: ForgeApi, name: ImageName, digest: string): Promise<Manifest> {
  const { data } = manifestSchema.safeParse(await readJson(forge, name, `manifests/${digest}`));
  if (!data || !(data.config ?? data.manifests)) throw new ScanFailure("the image's manifest cannot be read");
  const { config, layers, manifests } = data;
  const children = (manifests ?? []).map((child) => child.digest);
  const fileSystems = (layers ?? []).filter(({ mediaType }) => /^$|\.image\.(layer|rootfs)\./.test(mediaType));
  if (!config || !fileSystems.length) return { children };
  return { children, image: { config: config.digest, layers: fileSystems.map((layer) => layer.digest) } };
}

export async function readLabels(forge: ForgeApi, name: ImageName, config: string): Promise<Record<string, string>> {
  return configSchema.safeParse(await readJson(forge, name, `blobs/${config}`)).data?.config.Labels ?? {};
}

export function downloadBlob(
  forge: ForgeApi,
  name: ImageName,
  digest: string,
  { path, count, signal }: { path: string; count: (bytes: number) => void; signal: AbortSignal },
): Promise<void> {
  return pipeline(verified(forge, name, `blobs/${digest}`, count, signal), createWriteStream(path));
}
