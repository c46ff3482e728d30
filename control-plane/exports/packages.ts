import {
  downloadPath,
  likelyContentPath,
  MANIFEST_FILE,
  openContent,
  type PackageFile,
  packageFiles,
  type VersionName,
  webPath,
} from '../../plugin/packages.ts';
import { ORG_FILES, pathSegment } from './names.ts';
import { ExportFailure, exporting, type Work } from './work.ts';

type FurtherFields = (version: VersionName, file: PackageFile) => Promise<object>;

/** The three lists of packages. With `contents`, the files themselves too; `types` narrows both. */
export async function addPackages(
  work: Work,
  { contents, types }: { contents: boolean; types: string[] | null },
): Promise<void> {
  const { records, archive } = work;
  const versions: VersionName[] = [];
  async function* listed(): AsyncGenerator<object> {
    for await (const record of records.packageVersions()) {
      const { type, name, version } = record;
      if (types && !types.includes(type)) continue;
      versions.push({ type, name, version });
      yield record;
    }
  }
  await archive.addRecords(`metadata/${ORG_FILES.packages}`, listed());

  const tags: object[] = [];
  const rows = fileRows(work, versions, tags, contents ? contentAdder(work) : undefined);
  await archive.addRecords(`metadata/${ORG_FILES.packageFiles}`, rows);
  await archive.addRecords(`metadata/${ORG_FILES.containerTags}`, tags);
}

async function* fileRows(
  work: Work,
  versions: VersionName[],
  tags: object[],
  further?: FurtherFields,
): AsyncGenerator<object> {
  const owner = work.org.slug;
  for (const [done, version] of versions.entries()) {
    await work.report('packages', done, versions.length);
    const subject = `${version.type} package ${version.name} ${version.version}`;
    const files = await exporting(subject, () => packageFiles(work.forge, owner, version));
    if (!files) throw new ExportFailure(`${subject}: it was deleted meanwhile`);
    for (const file of files) {
      if (version.type === 'container' && file.name === MANIFEST_FILE && !version.version.includes(':')) {
        tags.push({ owner, name: version.name, tag: version.version, manifest_digest: `sha256:${file.sha256}` });
      }
      yield {
        owner,
        ...version,
        file_id: file.id,
        file_name: file.name,
        size: file.size,
        sha256: file.sha256,
        sha512: file.sha512 || undefined,
        download_path: downloadPath(owner, version, file),
        web_path: webPath(owner, version, file),
        ...(further && (await exporting(subject, () => further(version, file)))),
      };
    }
  }
}

/** Puts a file into the archive, and gives its place there. Images share layers, so each is stored once, by digest. */
function contentAdder({ services, org, archive, signal }: Work): FurtherFields {
  const taken = new Set<string>();
  return async (version, file) => {
    const isImage = version.type === 'container';
    const folder = isImage ? ['container', 'blobs', 'sha256'] : [version.type, version.name, version.version];
    const pathTo = (name: string): string => ['packages', ...folder, name].map(pathSegment).join('/');
    let path = pathTo(isImage ? file.sha256 : file.name);
    if (isImage && taken.has(path)) return { archive_path: path };
    while (taken.has(path.toLowerCase())) path += `-${file.id}`;
    taken.add(path.toLowerCase());

    const known = likelyContentPath(org.slug, version, file);
    // A package's page serves its files without a browser's session only where the organisation is public.
    const response = known
      ? await openContent(services.forge, known, signal)
      : await openContent(services.forge, webPath(org.slug, version, file), signal).catch(() => undefined);
    if (!response?.body) {
      const advice = known ? '' : ' to an API token; leave this type out with "package_types"';
      throw new ExportFailure(`the forge does not serve ${file.name}${advice}`);
    }
    const isCompressed = isImage || /\.(t?gz|zip|jar|whl|nupkg|crate|gem|xz|zst|bz2)$/i.test(file.name);
    const { sha256 } = await archive.add(path, response.body, { isCompressed });
    if (sha256 !== file.sha256) throw new ExportFailure(`${file.name} does not have the SHA-256 that the forge lists`);
    return { archive_path: path };
  };
}
