import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { DAY_MS } from '../../platform/core/clock.ts';
import { perServices, type Services } from '../../platform/services.ts';

const MIB = 1024 * 1024;

export interface HeldFile {
  path: string;
  sha256: string;
}

export interface Held extends HeldFile {
  size: number;
  /** Its own, for what is taken out of it. */
  folder: string;
  /** False when the room ran out: the rest is then still unread in the source. */
  isWhole: boolean;
  release(): Promise<void>;
}

const usage = perServices(() => ({ bytes: 0 }));

function rootOf({ home }: Services): string {
  return join(home, 'registry-hold');
}

export async function holdingFolder(services: Services): Promise<string> {
  await mkdir(rootOf(services), { recursive: true, mode: 0o700 });
  return mkdtemp(join(rootOf(services), 'held-'));
}

/** Copies a body to disk, as far as there is room. `copies` reserves room for what will be taken out of it too. */
export async function hold(services: Services, source: Readable, copies = 1): Promise<Held> {
  const folder = await holdingFolder(services);
  const used = usage(services);
  const room = services.settings.FORGEWARD_REGISTRY_HOLD_MB * MIB;
  const hash = createHash('sha256');
  let size = 0;
  let reserved = 0;
  let isWhole = true;

  async function* withinRoom(): AsyncGenerator<Buffer> {
    for await (const piece of source.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      size += piece.length;
      reserved += piece.length * copies;
      used.bytes += piece.length * copies;
      hash.update(piece);
      isWhole = used.bytes <= room;
      yield piece;
      if (!isWhole) return;
    }
  }

  async function release(): Promise<void> {
    used.bytes -= reserved;
    reserved = 0;
    await rm(folder, { recursive: true, force: true }).catch((err: unknown) =>
      services.log.warn({ err }, 'cannot delete a held upload'),
    );
  }

  const path = join(folder, 'body');
  try {
    await pipeline(withinRoom, createWriteStream(path));
  } catch (error) {
    await release();
    throw error;
  }
  return { path, sha256: hash.digest('hex'), size, folder, isWhole, release };
}

/** Deletes what a killed process left. Another process may be using the same folder, so only what is old. */
export async function sweepHeld(services: Services): Promise<void> {
  for (const name of await readdir(rootOf(services)).catch(() => [])) {
    const folder = join(rootOf(services), name);
    const changed = await stat(folder).catch(() => undefined);
    if (changed && Date.now() - changed.mtimeMs > DAY_MS) await rm(folder, { recursive: true, force: true });
  }
}
