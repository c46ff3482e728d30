// By default clamd calls clean what it stopped reading, and what it cannot open.
import { createReadStream, createWriteStream } from 'node:fs';
import { open, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { gzipSync } from 'node:zlib';
import { isArchive } from '../../../../signatures/archives/formats.ts';
import type { Services } from '../../../platform/services.ts';
import { runChild } from '../child.ts';
import { holdingFolder } from '../holding.ts';
import { askClamd, type ClamdAddress, PAST_LIMITS, streamToClamd } from './clamd-client.ts';
import type { Parts } from './parts-program.ts';
import { CLEAN, type Scanner, ScannerDown, type Verdict } from './scanner.ts';

const PARTS_PROGRAM = new URL('./parts-program.js', import.meta.url);
const MIB = 2 ** 20;

/** MaxFileSize, MaxScanSize and MaxFiles as clamd has them unless it is told otherwise. It cannot be asked. */
const DEFAULT_LIMITS = {
  before1: { largest: 25 * MIB, bytes: 100 * MIB, files: 10_000 },
  since1: { largest: 100 * MIB, bytes: 400 * MIB, files: 10_000 },
};
/** Far deeper than its MaxRecursion. */
const PROBE_DEPTH = 80;

type Measures = Pick<Parts, 'largest' | 'bytes' | 'files'>;

const exceeds = (parts: Measures, limits: Measures): boolean =>
  parts.largest > limits.largest || parts.bytes > limits.bytes || parts.files > limits.files;

async function reportsItsLimits(address: ClamdAddress, signal?: AbortSignal): Promise<boolean> {
  // Never the same twice, since it remembers what was clean.
  let probe = Buffer.from(`A probe of the limits, ${crypto.randomUUID()}`);
  for (let depth = 0; depth < PROBE_DEPTH; depth++) probe = gzipSync(probe);
  return (await streamToClamd(address, [probe], signal)) === PAST_LIMITS;
}

async function stoppedSilently(address: ClamdAddress, parts: Measures, signal?: AbortSignal): Promise<boolean> {
  if (!exceeds(parts, DEFAULT_LIMITS.before1) || (await reportsItsLimits(address, signal))) return false;
  const version = await askClamd(address, [Buffer.from('zVERSION\0')], signal);
  return !/^ClamAV [1-9]/.test(version) || exceeds(parts, DEFAULT_LIMITS.since1);
}

async function partsOf({ settings }: Services, path: string, folder: string, signal?: AbortSignal): Promise<Parts> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(32 * 1024) }).finally(() => file.close());
  if (isArchive(buffer.subarray(0, bytesRead))) {
    const room = String(settings.FORGEWARD_REGISTRY_HOLD_MB * MIB);
    return runChild(PARTS_PROGRAM, [folder, room], createReadStream(path), signal);
  }
  const { size } = await stat(path);
  return { files: 1, bytes: size, largest: size, unpacked: [] };
}

async function scanIn(
  services: Services,
  folder: string,
  content: AsyncIterable<Uint8Array>,
  signal?: AbortSignal,
): Promise<Verdict> {
  const address = services.settings.FORGEWARD_CLAMD!;
  const whole = join(folder, 'whole');
  await pipeline(content, createWriteStream(whole), { signal });
  const verdict = await streamToClamd(address, createReadStream(whole), signal);
  if (verdict !== CLEAN) return verdict;

  const parts = await partsOf(services, whole, folder, signal);
  let doubt: Verdict | undefined = parts.fault ? { status: 'unscannable', detail: parts.fault } : undefined;
  for (const path of parts.unpacked) {
    const inner = await streamToClamd(address, createReadStream(path), signal);
    if (inner.status === 'found') return inner;
    if (inner !== CLEAN) doubt ??= inner;
  }
  if (doubt || !(await stoppedSilently(address, parts, signal))) return doubt ?? CLEAN;
  return { ...PAST_LIMITS, detail: `${PAST_LIMITS.detail}, which clamd reports only with AlertExceedsMax` };
}

export const clamd: Scanner = {
  name: 'malware',
  isAvailable: ({ settings }) => settings.FORGEWARD_CLAMD !== undefined,

  async scan(services, content, signal) {
    if (!services.settings.FORGEWARD_CLAMD) throw new ScannerDown('no malware scanner is configured');
    const folder = await holdingFolder(services);
    return scanIn(services, folder, content, signal).finally(() => rm(folder, { recursive: true, force: true }));
  },
};
