import { createHash } from 'node:crypto';
import { closeSync, openSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { deflateRawSync } from 'node:zlib';
import { legacyHookDecode as decodeText } from '@exodus/bytes/encoding-lite.js';
import yauzl from 'yauzl';
import { z } from 'zod';
import { isNestedDeeperThan } from '../../platform/core/json-nesting.ts';
import { ScanFailure } from '../scans/failure.ts';
import { offThread } from '../scans/off-thread.ts';
import { baseEcosystem, packageKey } from './keys.ts';

const MAX_RECORD_BYTES = 64 * 2 ** 20;
const MAX_RECORD_NESTING = 256;
const texts = z.array(z.string()).nullish();
const time = z.iso.datetime({ offset: true });

/** Whatever osv-scanner matches by is checked, since it passes over a record that it cannot read. */
const recordSchema = z.object({
  id: z.string().regex(/^\w[\w.:-]{0,127}$/),
  modified: time,
  published: time.nullish(),
  withdrawn: time.nullish(),
  aliases: texts,
  summary: z.string().nullish(),
  severity: z.array(z.object({ type: z.string(), score: z.string() })).nullish(),
  affected: z
    .array(
      z.object({
        package: z.object({ ecosystem: z.string().max(128), name: z.string() }).nullish(),
        ranges: z.array(z.object({ type: z.string(), events: z.array(z.record(z.string(), z.string())) })).nullish(),
        versions: texts,
      }),
    )
    .nullish(),
});

/** A line of the spool file: a record, ready to be stored. */
export interface SpooledRecord {
  id: string;
  modified_ms: number;
  ecosystems: string[];
  keys: string[];
  /** Deflated, in base64. */
  record: string;
  hash: string;
}

interface SpoolRequest {
  path: string;
  isZip: boolean;
  spool: string;
}

/** Checks every record of a folder, a zip or one file before any is stored. Gives their number. */
export async function spoolRecordsHere({ path, isZip, spool }: SpoolRequest): Promise<number> {
  const output = openSync(spool, 'w');
  let records = 0;
  try {
    for await (const [name, content] of jsonFilesOf(path, isZip)) {
      writeFileSync(output, `${JSON.stringify(spooled(name, decodeText(content)))}\n`);
      records++;
    }
  } finally {
    closeSync(output);
  }
  if (records === 0) throw new ScanFailure('it holds no OSV record (a file named ID.json)');
  return records;
}

export const spoolRecords = offThread(import.meta.url, spoolRecordsHere);

function spooled(name: string, text: string): SpooledRecord {
  if (isNestedDeeperThan(MAX_RECORD_NESTING, text)) {
    throw new ScanFailure(`${name} is nested more than ${MAX_RECORD_NESTING} deep`);
  }
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new ScanFailure(`${name} is not JSON, or is cut short`);
  }
  const { data, error } = recordSchema.safeParse(json);
  if (error) {
    const [{ path, message }] = error.issues as [z.core.$ZodIssue];
    throw new ScanFailure(`${name} is no OSV record: ${[path.join('.'), message].filter(Boolean).join(': ')}`);
  }
  const packages = (data.affected ?? []).flatMap((affected) => affected.package ?? []);
  const compact = JSON.stringify(json);
  return {
    id: data.id,
    modified_ms: Date.parse(data.modified),
    ecosystems: [...new Set(packages.map(({ ecosystem }) => baseEcosystem(ecosystem)))],
    keys: data.withdrawn ? [] : [...new Set(packages.map(packageKey))],
    record: deflateRawSync(compact).toString('base64'),
    hash: createHash('sha256').update(compact).digest('hex'),
  };
}

/** Hidden files, macOS's additions to a zip and the Go database's `index` folder hold no records. */
function isRecordName(path: string): boolean {
  return /\.json$/i.test(path) && !/(^|\/)(\.[^/.]|__MACOSX\/|index\/)/.test(path);
}

function requireRecordSize(name: string, bytes: number): void {
  if (bytes > MAX_RECORD_BYTES) throw new ScanFailure(`${name} is larger than ${MAX_RECORD_BYTES / 2 ** 20} MiB`);
}

function recordAt(path: string, name: string): [name: string, content: Buffer] {
  requireRecordSize(name, statSync(path).size);
  return [name, readFileSync(path)];
}

async function* jsonFilesOf(path: string, isZip: boolean): AsyncGenerator<[name: string, content: Buffer]> {
  if (statSync(path).isDirectory()) {
    const names = readdirSync(path, { recursive: true, encoding: 'utf8' }).filter(isRecordName).sort();
    for (const name of names) yield recordAt(join(path, name), name);
    return;
  }
  if (!isZip) return yield recordAt(path, 'the file');
  try {
    const zip = await yauzl.openPromise(path);
    for await (const entry of zip.eachEntry()) {
      if (!isRecordName(entry.fileName)) continue;
      requireRecordSize(entry.fileName, entry.uncompressedSize);
      yield [entry.fileName, await buffer(await zip.openReadStreamPromise(entry))];
    }
  } catch (error) {
    if (error instanceof ScanFailure) throw error;
    throw new ScanFailure(`the zip is damaged or cut short: ${(error as Error).message}`);
  }
}
