import { link, mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { replaceFileAsync, unlessMissing } from '../../../hooks/files.ts';
import { errorCode } from '../../../plugin/host/files.ts';
import { LoggableError } from '../../platform/core/log.ts';
import type { Services } from '../../platform/services.ts';
import { isSigned, type Link, signatureOf } from './chain.ts';

/** `end` is the newest event, and `start` the last that retention deleted. */
export type CheckpointKind = 'start' | 'end';

export class DamagedCheckpoint extends LoggableError {}

const checkpointSchema = z.object({
  version: z.literal(1),
  sequence: z.int(),
  hash: z.string(),
  signature: z.string(),
});

function signedText(chainId: number, kind: CheckpointKind, { sequence, hash }: Link): string {
  return `checkpoint ${chainId} ${kind} ${sequence} ${hash}`;
}

function pathOf({ sharedDir }: Services, chainId: number, kind: CheckpointKind, sequence: number): string {
  return join(sharedDir, 'audit', String(chainId), `${kind}-${sequence}.json`);
}

export async function readCheckpoint(
  services: Services,
  chainId: number,
  kind: CheckpointKind,
): Promise<Link | undefined> {
  for (let vanished: number | undefined; ; ) {
    const [sequence] = await sequencesOf(services, chainId, kind);
    if (sequence === undefined) return undefined;
    const text = await unlessMissing(readFile(pathOf(services, chainId, kind, sequence), 'utf8'));
    if (text === undefined && sequence !== vanished) {
      // Another process has just put a newer one in its place.
      vanished = sequence;
      continue;
    }
    const stored = parse(text ?? '');
    if (
      stored?.sequence === sequence &&
      isSigned(services.keyring, signedText(chainId, kind, stored), stored.signature)
    )
      return { sequence, hash: stored.hash };
    throw new DamagedCheckpoint(`the checkpoint audit/${chainId}/${kind}-${sequence}.json is not signed by this site`);
  }
}

/**
 * Each is a new file named by its sequence, the highest counts, and a writer removes only lower ones. So replicas need
 * no lock, and a slow one cannot move a checkpoint back.
 */
export async function writeCheckpoint(
  services: Services,
  chainId: number,
  kind: CheckpointKind,
  { sequence, hash }: Link,
): Promise<void> {
  const path = pathOf(services, chainId, kind, sequence);
  const signature = signatureOf(services.keyring, signedText(chainId, kind, { sequence, hash }));
  await mkdir(join(path, '..'), { recursive: true, mode: 0o700 });
  try {
    await replaceFileAsync(path, JSON.stringify({ version: 1, sequence, hash, signature }), 0o600, link);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
  for (const older of await sequencesOf(services, chainId, kind)) {
    if (older < sequence) await rm(pathOf(services, chainId, kind, older), { force: true });
  }
}

export async function chainsWithCheckpoints({ sharedDir }: Services): Promise<number[]> {
  const names = (await unlessMissing(readdir(join(sharedDir, 'audit')))) ?? [];
  return names.filter((name) => /^\d+$/.test(name)).map(Number);
}

/** Highest first. */
async function sequencesOf({ sharedDir }: Services, chainId: number, kind: CheckpointKind): Promise<number[]> {
  const names = (await unlessMissing(readdir(join(sharedDir, 'audit', String(chainId))))) ?? [];
  return names
    .map((name) => /^(start|end)-(\d+)\.json$/.exec(name))
    .flatMap((match) => (match?.[1] === kind ? [Number(match[2])] : []))
    .sort((a, b) => b - a);
}

function parse(text: string): z.output<typeof checkpointSchema> | undefined {
  try {
    return checkpointSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
