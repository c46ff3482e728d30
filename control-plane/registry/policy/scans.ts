import { createHash } from 'node:crypto';
import { contentPath, openContent, TooManyManifests, type VersionName } from '../../../plugin/packages.ts';
import { DAY_MS, later, MINUTE_MS } from '../../platform/core/clock.ts';
import type { RowOf } from '../../platform/database/table.ts';
import { defineJobKind } from '../../platform/jobs/kind.ts';
import { enqueue } from '../../platform/jobs/queue.ts';
import { registryScans } from '../tables.ts';
import { tenantById } from '../../tenancy/index.ts';
import type { Services } from '../../platform/services.ts';
import { storedPolicy } from './policies.ts';
import type { FileScan, Tenant } from './rules/rule.ts';
import { SCANNERS, scannersFor } from './scanners/choice.ts';
import { type Scanner, ScannerDown, type Verdict } from './scanners/scanner.ts';

type ScanRow = RowOf<typeof registryScans>;

export interface RegistryFile {
  sha256: string;
  place: VersionName & { file: string };
}

/** Signatures change, so a result that is used after this long is renewed. */
const FRESH_MS = DAY_MS;

export function isFresh({ clock }: Services, { scanned_at }: ScanRow): boolean {
  return scanned_at !== null && later(scanned_at, FRESH_MS) > clock.now();
}

export function pathOf({ slug }: Tenant, { sha256, place }: RegistryFile): string | null {
  return contentPath(slug, place, { name: place.file, sha256 });
}

export function reasonOf(error: unknown): string {
  const isTold = error instanceof ScannerDown || error instanceof TooManyManifests;
  return isTold ? error.message : 'something that it depends on is not answering';
}

export function findScan(
  { db }: Services,
  org: Tenant,
  scanner: Scanner,
  sha256: string,
): Promise<ScanRow | undefined> {
  return db.of(registryScans).find({ sha256, org_id: org.id, scanner: scanner.name });
}

export async function storeVerdict(
  { db, clock }: Services,
  org: Tenant,
  scanner: Scanner,
  { sha256, place }: RegistryFile,
  verdict: Verdict,
): Promise<void> {
  const key = { sha256, org_id: org.id, scanner: scanner.name };
  const result = { ...verdict, place, scanned_at: clock.now() };
  await db.of(registryScans).createAll([{ ...key, ...result }], { ignoreDuplicates: true });
  await db.of(registryScans).update(key, result);
}

/** Fetches a file from the forge and scans it. Undefined when it is no longer in that place. */
export async function scanStored(
  services: Services,
  org: Tenant,
  scanner: Scanner,
  file: RegistryFile,
  signal?: AbortSignal,
): Promise<Verdict | undefined> {
  const path = pathOf(org, file);
  const body = path ? (await openContent(services.forge, path, signal))?.body : undefined;
  if (!body) return undefined;
  const hash = createHash('sha256');
  let isRead = false;
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const piece of body as AsyncIterable<Uint8Array>) {
      hash.update(piece);
      yield piece;
    }
    isRead = true;
  }
  try {
    const verdict = await scanner.scan(services, hashed(), signal);
    // The name may have been given to other content since it was listed.
    return isRead && hash.digest('hex') !== file.sha256 ? undefined : verdict;
  } finally {
    if (!body.locked) await body.cancel();
  }
}

/** What is known of a stored file. Queues its scan if there is no result, or only an old one. */
export async function scanOf(services: Services, org: Tenant, scanner: Scanner, file: RegistryFile): Promise<FileScan> {
  const { db } = services;
  const { sha256, place } = file;
  const known = await findScan(services, org, scanner, sha256);
  if (known && isFresh(services, known)) return known;
  const pending = { sha256, status: 'pending' as const, detail: '' };
  const key = { sha256, org_id: org.id, scanner: scanner.name };
  await db.transaction(async () => {
    if (known) await db.of(registryScans).update(key, { place });
    else await db.of(registryScans).createAll([{ ...key, ...pending, place }], { ignoreDuplicates: true });
    const payload = { orgId: org.id, scanner: scanner.name, sha256 };
    await enqueue(services, scanJob, payload, { key: JSON.stringify(payload) });
  });
  return known ?? pending;
}

export const scanJob = defineJobKind<{ orgId: number; scanner: string; sha256: string }>({
  name: 'registry-scan',
  concurrency: 2,
  async run({ orgId, scanner: name, sha256 }, services, job) {
    const scans = services.db.of(registryScans);
    const scanner = SCANNERS.find((candidate) => candidate.name === name)!;
    const org = await tenantById(services, orgId);
    const row = org && (await findScan(services, org, scanner, sha256));
    if (!org || !row || isFresh(services, row)) return undefined;
    const isWanted = scannersFor(services, await storedPolicy(services, orgId), row.place.type).includes(scanner);
    const unfinished = { id: row.id, scanned_at: null };
    try {
      const verdict = isWanted && (await scanStored(services, org, scanner, row, job.signal));
      if (verdict) await job.transaction(() => storeVerdict(services, org, scanner, row, verdict));
      else await job.transaction(() => scans.delete(unfinished));
      return undefined;
    } catch (err) {
      job.signal.throwIfAborted();
      services.log.warn({ err, scanner: name }, 'cannot scan a file of the registry');
      await job.transaction(() => scans.update(unfinished, { status: 'failed', detail: reasonOf(err) }));
      return { retryAt: later(services.clock.now(), MINUTE_MS) };
    }
  },
});
