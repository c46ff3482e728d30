import { z } from 'zod';
import { type ForgeApi, ForgeError, forgePath } from './api.ts';

/** An image's version is a tag, or the digest of a manifest that has none. */
export interface VersionName {
  type: string;
  name: string;
  version: string;
}

const versionSchema = z.looseObject({
  id: z.int(),
  type: z.string(),
  name: z.string(),
  version: z.string(),
  html_url: z.string(),
});

const fileSchema = z
  .object({
    id: z.int(),
    name: z.string(),
    size: z.int().optional(),
    /** As older forges spell it. */
    Size: z.int().optional(),
    sha256: z.string(),
    sha512: z.string().optional(),
  })
  .transform(({ Size, size, ...file }) => ({ ...file, size: size ?? Size ?? 0 }));

/** With every other field that the forge lists. */
export type PackageVersion = z.output<typeof versionSchema>;
export type PackageFile = z.output<typeof fileSchema>;

/** Among an image's files. Its SHA-256 is the version's digest; the others are blobs. */
export const MANIFEST_FILE = 'manifest.json';

/** A version may be missed while others are being deleted, so absence proves nothing. */
export async function* packageVersions(api: ForgeApi, owner: string): AsyncGenerator<PackageVersion, void> {
  for await (const version of api.list(forgePath`/packages/${owner}`)) yield versionSchema.parse(version);
}

/** Undefined when there is no such version. Names match in any case. */
export async function packageFiles(
  api: ForgeApi,
  owner: string,
  { type, name, version }: VersionName,
): Promise<PackageFile[] | undefined> {
  const files = await api.find(forgePath`/packages/${owner}/${type}/${storedName(type, name)}/${version}/files`);
  return files === undefined ? undefined : z.array(fileSchema).parse(files ?? []);
}

/** The letter case in which a version, or without one a package, was published. Undefined when it is not found. */
export async function publishedSpelling(
  api: ForgeApi,
  owner: string,
  { type, name, version }: VersionName,
): Promise<Pick<VersionName, 'name' | 'version'> | undefined> {
  if (version) {
    return versionSchema.optional().parse(await api.find(forgePath`/packages/${owner}/${type}/${name}/${version}`));
  }
  // The forge searches by part of a name. One page is enough for a matter of spelling.
  const listed = z
    .array(versionSchema)
    .nullish()
    .parse(await api.find(forgePath`/packages/${owner}?type=${type}&q=${name}`));
  const found = listed?.find((each) => each.name.toLowerCase() === name.toLowerCase());
  return found && { name: found.name, version };
}

function storedName(type: string, name: string): string {
  return type === 'pypi' ? name.replace(/[._]/g, '-') : name;
}

/** The same text for every spelling that the forge takes for one version. */
export function versionKey({ type, name, version }: VersionName): string {
  const semantic = ['npm', 'cargo'].includes(type) && /^v?(\d+(?:\.\d+)*)(.*)$/.exec(version);
  const numbers = semantic ? semantic[1]!.split('.').map((part) => BigInt(part)) : [];
  const plain = semantic ? [...numbers, 0, 0].slice(0, Math.max(3, numbers.length)).join('.') + semantic[2] : version;
  return JSON.stringify([type, storedName(type, name), plain]).toLowerCase();
}

export function imagePath(owner: string, image: string): string {
  const segments = image.split('/').map((segment) => forgePath`/${segment}`);
  return forgePath`/v2/${owner}` + segments.join('');
}

type NamedFile = Pick<PackageFile, 'name' | 'sha256'>;

/** The path on the site that serves exactly this file. Null where the inventory alone does not tell. */
export function downloadPath(owner: string, { type, name, version }: VersionName, file: NamedFile): string | null {
  const root = forgePath`/api/packages/${owner}/${type}`;
  switch (type) {
    case 'generic':
      return root + forgePath`/${name}/${version}/${file.name}`;
    case 'npm':
      return root + forgePath`/${name}/-/${version}/${file.name}`;
    case 'pypi':
      return root + forgePath`/files/${name}/${version}/${file.name}`;
    case 'container':
      return `${imagePath(owner, name)}/${file.name === MANIFEST_FILE ? 'manifests' : 'blobs'}/sha256:${file.sha256}`;
    default:
      return null;
  }
}

/** Like `downloadPath`, and also for a Maven package whose name still shows where its group ends. */
export function contentPath(owner: string, version: VersionName, file: NamedFile): string | null {
  const [group, artifact] = version.name.split(':');
  if (version.type !== 'maven' || !artifact) return downloadPath(owner, version, file);
  return forgePath`/api/packages/${owner}/maven/${group!}/${artifact}/${version.version}/${file.name}`;
}

/** Like `contentPath`, and also for types where the path is only likely: check what it serves against the file's SHA-256. */
export function likelyContentPath(owner: string, named: VersionName, file: NamedFile): string | null {
  const { type, name, version } = named;
  const root = forgePath`/api/packages/${owner}/${type}`;
  switch (type) {
    case 'cargo':
      return root + forgePath`/api/v1/crates/${name}/${version}/download`;
    case 'go':
      return (
        root +
        name.replace(/\/?([^/]+)/g, (_, segment: string) => forgePath`/${segment}`) +
        forgePath`/@v/${version}.zip`
      );
    case 'helm':
      return root + forgePath`/${file.name}`;
    case 'nuget':
      return root + forgePath`/package/${name}/${version}/${file.name}`;
    default:
      return contentPath(owner, named, file);
  }
}

/** The file's link on its package's page, for a signed-in browser. */
export function webPath(owner: string, { type, name, version }: VersionName, file: Pick<PackageFile, 'id'>): string {
  return forgePath`/${owner}/-/packages/${type}/${name.toLowerCase()}/${version.toLowerCase()}/files/${file.id}`;
}

/** What a registry path serves, from object storage if the forge points there. Undefined when there is no such file. */
export async function openContent(api: ForgeApi, path: string, signal?: AbortSignal): Promise<Response | undefined> {
  let response = await api.fetchFromRegistry(path, signal);
  const location = response.headers.get('location') ?? '';
  if (response.status >= 300 && URL.canParse(location) && !/^\/(v2|api\/packages)\//.test(new URL(location).pathname)) {
    await response.body?.cancel();
    response = await fetch(location, { signal });
  }
  if (response.status === 200) return response;
  await response.body?.cancel();
  if (response.status === 404) return undefined;
  throw new ForgeError(`the forge answered ${response.status} for a package's file`);
}

const descriptor = z.object({ digest: z.string().regex(/^sha256:[\da-f]{64}$/) }).transform(({ digest }) => digest);
const manifestSchema = z.object({
  config: descriptor.nullish(),
  layers: z.array(descriptor).nullish(),
  manifests: z.array(descriptor).nullish(),
});

/** The digests that a manifest or an index names. */
export interface ImageParts {
  blobs: string[];
  manifests: string[];
}

/** Undefined when the text is no manifest. Keys are read in any case, as the forge reads them. */
export function parseManifest(text: string): ImageParts | undefined {
  const lowered = (_key: string, value: unknown): unknown =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key.toUpperCase().toLowerCase(), inner]))
      : value;
  try {
    const { config, layers, manifests } = manifestSchema.parse(JSON.parse(text, lowered));
    return { blobs: [...(config ? [config] : []), ...(layers ?? [])], manifests: manifests ?? [] };
  } catch {
    return undefined;
  }
}

/** Each one is a request to the forge. */
const MAX_MANIFESTS = 1000;

export class TooManyManifests extends Error {}

/** The digests of every blob of an image, those of an index's images included. */
export async function imageBlobs(api: ForgeApi, owner: string, image: string, parts: ImageParts): Promise<string[]> {
  const blobs = new Set(parts.blobs);
  const manifests = new Set(parts.manifests);
  for (const digest of manifests) {
    if (manifests.size > MAX_MANIFESTS)
      throw new TooManyManifests(`the image has more than ${MAX_MANIFESTS} manifests`);
    const response = await openContent(api, `${imagePath(owner, image)}/manifests/${digest}`);
    if (!response) continue;
    const inner = parseManifest(await response.text());
    if (!inner) throw new ForgeError('the forge holds a manifest that cannot be read');
    for (const blob of inner.blobs) blobs.add(blob);
    for (const manifest of inner.manifests) manifests.add(manifest);
  }
  return [...blobs];
}

/** `git.example.org/acme/web:1.2`, `acme/web` and `web` are one image of `acme`. */
export function imageOf(given: string, slug: string): { image: string; tag?: string } {
  const [, name = given, tag] = /^(.+):([\w.-]+)$/.exec(given) ?? [];
  const parts = name.toLowerCase().split('/');
  const ownerAt = /[.:]|^localhost$/.test(parts[0]!) && parts[1] === slug ? 1 : 0;
  const isOwned = parts[ownerAt] === slug && parts.length > ownerAt + 1;
  return { image: parts.slice(isOwned ? ownerAt + 1 : 0).join('/'), tag };
}
