import { readFile } from 'node:fs/promises';
import { isEnvelope } from '../../../plugin/package-uploads.ts';
import { imageBlobs, packageFiles, parseManifest, type VersionName } from '../../../plugin/packages.ts';
import { denialOfUpload } from '../../../plugin/registry/write-access.ts';
import { Problem } from '../../platform/http/problems.ts';
import type { Answer } from '../../platform/http/interceptor.ts';
import type { Passage } from '../requests/passage.ts';
import type { Services } from '../../platform/services.ts';
import { blobFile } from './downloads.ts';
import type { OpenedEnvelope } from './envelope-program.ts';
import { HeldBody } from './held-body.ts';
import { apply, judge, once } from './judge.ts';
import type { FileScan, Policy, Subject } from './rules/rule.ts';
import { Malformed, ScannerDown } from './scanners/scanner.ts';
import { findScan, isFresh, scanStored, storeVerdict } from './scans.ts';
import { forwardAndName, isNamedByOpening, openUpload } from './upload-names.ts';
import { rememberVersion } from './versions.ts';

/** The forge's own limit. */
const LARGEST_MANIFEST = 10 * 1024 * 1024;
/** It is read as one string, and Node has none much longer. */
const LARGEST_NPM_UPLOAD = 500 * 1024 * 1024;

type Upload = Pick<Subject, 'versions' | 'scans'> & { body: HeldBody };

function versionsInPath({ asked: { type, name, version } }: Passage): VersionName[] {
  return name && version ? [{ type, name, version }] : [];
}

function requireAtMost(limit: number, bytes: number, what: string): void {
  if (bytes > limit) throw new ScannerDown(`the ${what} is larger than ${limit / 2 ** 20} MiB`);
}

function packageUpload(services: Services, passage: Passage, policy: Policy): Upload {
  const { asked, headers } = passage;
  const { type } = asked;
  const contentType = headers['content-type'] ?? '';
  const isWrapped = isEnvelope(type, contentType);
  const body = new HeldBody(services, passage, passage.body, isWrapped ? 2 : 1);
  const opened = once(async (): Promise<OpenedEnvelope> => {
    const held = await body.whole();
    if (!isWrapped && !isNamedByOpening(asked)) return { files: [held], declared: [] };
    if (type === 'npm') requireAtMost(LARGEST_NPM_UPLOAD, held.size, 'upload');
    const envelope = await openUpload(passage, held);
    // Where there is no file in it, the forge may store the body itself.
    return envelope.files.length ? envelope : { ...envelope, files: [held] };
  });
  const versions = async (): Promise<VersionName[]> => {
    if (!['npm', 'pypi'].includes(type) && !isNamedByOpening(asked)) return versionsInPath(passage);
    const { declared } = await opened();
    if (!declared.length && isNamedByOpening(asked))
      throw new Malformed("the package's name and version cannot be read");
    return declared.map((one) => ({ type, ...one }));
  };
  return {
    body,
    versions,
    async scans(scanner) {
      const files = (await opened()).files.filter(({ sha256 }) => !policy.exempt.has(sha256));
      const place = { type, name: asked.name, version: asked.version, file: asked.file };
      const scans = [];
      for (const file of files) scans.push(await body.scan(scanner, file, place));
      return scans;
    },
  };
}

/** An image's blobs are already in the forge when its manifest comes. */
function manifestUpload(services: Services, passage: Passage, policy: Policy): Upload {
  const { org, asked } = passage;
  const body = new HeldBody(services, passage, passage.body);
  const blobs = once(async () => {
    const { path, size } = await body.whole();
    requireAtMost(LARGEST_MANIFEST, size, 'manifest');
    const parts = parseManifest(await readFile(path, 'utf8'));
    if (!parts) throw new ScannerDown('the body is not a well-formed manifest');
    return (await imageBlobs(services.forge, org.slug, asked.name, parts)).map((digest) => blobFile(asked, digest));
  });
  return {
    body,
    versions: async () => versionsInPath(passage),
    async scans(scanner) {
      const scans: FileScan[] = [];
      for (const file of (await blobs()).filter(({ sha256 }) => !policy.exempt.has(sha256))) {
        const known = await findScan(services, org, scanner, file.sha256);
        if (known && isFresh(services, known)) {
          scans.push(known);
          continue;
        }
        const verdict = await scanStored(services, org, scanner, file);
        if (!verdict) throw new ScannerDown(`the blob sha256:${file.sha256} has not been uploaded`);
        await storeVerdict(services, org, scanner, file, verdict);
        scans.push({ ...verdict, sha256: file.sha256 });
      }
      return scans;
    },
  };
}

export async function checkUpload(services: Services, passage: Passage, policy: Policy): Promise<Answer> {
  const { org, asked, headers, query } = passage;
  const rules = policy.active.filter(({ rule }) => rule.covers(asked.type));
  if (!rules.length) return forwardAndName(services, passage);

  // First, so that a stranger can neither fill the disk nor learn from a refusal.
  const denial = await denialOfUpload(services.forge, asked, headers, query).catch((cause: unknown) => {
    throw new Problem('unavailable', 'The forge is not answering. Try again.', {
      headers: { 'Retry-After': '5' },
      cause,
    });
  });
  if (denial) return rules.some(({ mode }) => mode === 'enforce') ? denial : passage.forward();

  const { body, ...upload } = (asked.surface === 'oci' ? manifestUpload : packageUpload)(services, passage, policy);
  // For the log. A rule that needs them meets the fault itself.
  if (isNamedByOpening(asked)) await upload.versions().catch(() => {});
  const refusal = apply(
    passage,
    await judge(services, { direction: 'upload', org, policy, type: asked.type, ...upload }),
  );
  if (refusal) return refusal;
  const answer = await passage.forward(await body.replay());
  if (answer.status < 300) await remember(services, passage, versionsInPath(passage));
  return answer;
}

/** A version may be deleted before we have heard of it in any other way. */
export async function checkDeletion(services: Services, passage: Passage): Promise<Answer> {
  const [version] = versionsInPath(passage);
  const exists = version && (await packageFiles(services.forge, passage.org.slug, version).catch(() => undefined));
  if (exists) await remember(services, passage, [version]);
  return passage.forward();
}

async function remember(services: Services, { org }: Passage, versions: VersionName[]): Promise<void> {
  for (const version of versions) {
    await rememberVersion(services, org.id, version).catch((err: unknown) =>
      services.log.warn({ err }, 'cannot record a package version'),
    );
  }
}
