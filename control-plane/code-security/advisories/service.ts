import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { EnvHttpProxyAgent, fetch } from 'undici';
import { recordAudit } from '../../tenancy/index.ts';
import { HOUR_MS } from '../../platform/core/clock.ts';
import { LoggableError } from '../../platform/core/log.ts';
import { ScanFailure } from '../scans/failure.ts';
import { withScratch } from '../scans/scratch.ts';
import type { Services } from '../../platform/services.ts';
import { importScores } from './epss.ts';
import { spoolRecords } from './osv-files.ts';
import { type StoredAdvisories, storeSpool } from './store.ts';
import { decodeText } from './text.ts';

const MAX_DOWNLOAD_BYTES = 16 * 2 ** 30;

export type Imported = ({ kind: 'osv'; records: number } & StoredAdvisories) | { kind: 'epss'; scores: number };

export const isAddress = (source: string): boolean => /^https?:\/\//i.test(source);

/** An address may hold a password or a signed query. */
export function nameOfSource(source: string): string {
  return isAddress(source) ? source.replace(/\/\/.*@/, '//').replace(/[?#].*/, '') : source;
}

/** Tells OSV records from EPSS scores by content. A source with any fault in it changes nothing. */
export async function importSource(
  services: Services,
  source: string,
  { actor, signal }: { actor: string; signal?: AbortSignal },
): Promise<Imported> {
  try {
    const imported = await withScratch(services.home, (scratch) => load(services, source, scratch, signal));
    const fields = { source: nameOfSource(source), ...imported };
    await services.db.transaction(() =>
      recordAudit(services, { orgId: null, actor, action: 'advisories.imported', fields }),
    );
    return imported;
  } catch (cause) {
    if (!(cause instanceof ScanFailure)) throw cause;
    throw new LoggableError(`cannot import ${nameOfSource(source)}: ${cause.message}`);
  }
}

async function load(services: Services, source: string, scratch: string, signal?: AbortSignal): Promise<Imported> {
  const path = isAddress(source) ? await download(source, join(scratch, 'download'), signal) : source;
  const kind = await kindOf(path).catch(({ code }: NodeJS.ErrnoException) => {
    throw new ScanFailure(code === 'ENOENT' ? 'there is no such file or folder' : `it cannot be read (${code})`);
  });
  if (kind === 'other') return { kind: 'epss', scores: await importScores(services, path, signal) };
  const spool = join(scratch, 'records');
  const records = await spoolRecords({ path, isZip: kind === 'zip', spool }, signal);
  return { kind: 'osv', records, ...(await storeSpool(services, spool, signal)) };
}

async function kindOf(path: string): Promise<'folder' | 'zip' | 'json' | 'other'> {
  if ((await stat(path)).isDirectory()) return 'folder';
  const head = decodeText(Buffer.concat(await createReadStream(path, { end: 1023 }).toArray()));
  if (head.startsWith('PK')) return 'zip';
  return /^\s*[{[]/.test(head) ? 'json' : 'other';
}

function requireDownloadSize(bytes: number): void {
  if (bytes > MAX_DOWNLOAD_BYTES) throw new ScanFailure(`it is larger than ${MAX_DOWNLOAD_BYTES / 2 ** 30} GiB`);
}

async function* bounded(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const piece of body) {
    size += piece.length;
    requireDownloadSize(size);
    yield piece;
  }
}

/** The operator chose the address, so the rule for users' addresses does not apply. */
async function download(address: string, path: string, signal?: AbortSignal): Promise<string> {
  const url = URL.parse(address);
  if (!url) throw new ScanFailure('it is no valid address');
  const credentials = url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`));
  const headers = credentials ? { authorization: `Basic ${credentials.toString('base64')}` } : undefined;
  url.username = url.password = '';
  const deadline = AbortSignal.any([AbortSignal.timeout(HOUR_MS), ...(signal ? [signal] : [])]);
  const dispatcher = new EnvHttpProxyAgent();
  try {
    const { ok, status, body, headers: answered } = await fetch(url, { headers, dispatcher, signal: deadline });
    if (!ok || !body) throw new ScanFailure(`the server answered ${status}`);
    requireDownloadSize(Number(answered.get('content-length')));
    await pipeline(bounded(body), createWriteStream(path));
    return path;
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof ScanFailure) throw error;
    const { cause, name } = error as Error & { cause?: { code?: string } };
    throw new ScanFailure(`the download failed (${cause?.code ?? name})`);
  } finally {
    await dispatcher.destroy();
  }
}
