import type { Readable } from 'node:stream';
import { contentPath, imageBlobs, packageFiles } from '../../../plugin/packages.ts';
import type { RegistryRequest } from '../../../plugin/registry/request.ts';
import type { Answer } from '../../platform/http/interceptor.ts';
import type { Passage } from '../requests/passage.ts';
import type { Services } from '../../platform/services.ts';
import { HeldBody } from './held-body.ts';
import { apply, judge, once } from './judge.ts';
import type { FileScan, Policy } from './rules/rule.ts';
import { scannersFor } from './scanners/choice.ts';
import { type Scanner, ScannerDown } from './scanners/scanner.ts';
import { findScan, isFresh, pathOf, type RegistryFile, scanOf } from './scans.ts';

export function blobFile({ name, version }: Pick<RegistryRequest, 'name' | 'version'>, digest: string): RegistryFile {
  return { sha256: digest.slice('sha256:'.length), place: { type: 'container', name, version, file: digest } };
}

/** The stored files behind a download, where the forge can tell us and we can fetch them ourselves. */
async function filesOf({ forge }: Services, { org, asked }: Passage): Promise<RegistryFile[] | undefined> {
  const { type, name, version, subject, digest, fileId } = asked;
  if (subject === 'blob') return [blobFile(asked, digest)];
  if (subject === 'manifest') {
    const blobs = await imageBlobs(forge, org.slug, name, { blobs: [], manifests: [digest] });
    return blobs.map((blob) => blobFile(asked, blob));
  }
  const files = name && version ? await packageFiles(forge, org.slug, asked) : undefined;
  const found = files?.find((file) => (fileId ? file.id === fileId : file.name.toLowerCase() === asked.file));
  const file = found && { sha256: found.sha256, place: { type, name, version, file: found.name } };
  return file && pathOf(org, file) ? [file] : undefined;
}

function servesContent({ status, headers }: Answer): boolean {
  // Object storage is another site. The forge's own redirects, as to its sign-in page, stay on this one.
  return status < 300 || URL.canParse(String(headers.location));
}

export async function checkDownload(services: Services, passage: Passage, policy: Policy): Promise<Answer> {
  const { org, asked, headers } = passage;
  const { type } = asked;
  const isFetchable = contentPath(org.slug, asked, { name: asked.file, sha256: '' }) !== null;
  if (!isFetchable && scannersFor(services, policy, type).length) {
    // We must see the whole file as it is.
    delete headers.range;
    delete headers['accept-encoding'];
  }
  const answer: Answer & { body: Readable } = await passage.forward();
  if (!servesContent(answer)) return answer;

  const files = once(() => filesOf(services, passage));
  const body = new HeldBody(services, passage, answer.body);

  async function scanAnswer(scanner: Scanner): Promise<FileScan[]> {
    if (answer.status !== 200) throw new ScannerDown('this file cannot be fetched for scanning');
    const held = await body.whole();
    if (policy.exempt.has(held.sha256)) return [];
    const known = await findScan(services, org, scanner, held.sha256);
    if (known && isFresh(services, known)) return [known];
    return [await body.scan(scanner, held, { type, name: asked.name, version: asked.version, file: asked.file })];
  }

  async function scans(scanner: Scanner): Promise<FileScan[]> {
    const stored = (await files())?.filter(({ sha256 }) => !policy.exempt.has(sha256));
    return stored ? Promise.all(stored.map((file) => scanOf(services, org, scanner, file))) : scanAnswer(scanner);
  }

  const image = asked.subject === 'manifest' ? asked.name : undefined;
  const subject = { org, policy, type, image, digest: asked.digest || undefined, versions: async () => [], scans };
  const refusal = apply(passage, await judge(services, { direction: 'download', ...subject }));
  return refusal ?? { ...answer, body: await body.replay() };
}
