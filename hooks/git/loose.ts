import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ScanFailure } from '../failure.ts';

const LARGE_BYTES = 8 * 1024 * 1024;

/**
 * Counts the push's loose objects, and gives the paths of the large ones by id. Git would map each of those into memory
 * whole, so we read them ourselves.
 */
export function looseObjects(): { count: number; large: Map<string, string> } {
  const found = { count: 0, large: new Map<string, string>() };
  const quarantine = process.env.GIT_QUARANTINE_PATH;
  if (!quarantine) return found;
  for (const fanOut of readdirSync(quarantine).filter((name) => name.length === 2)) {
    for (const rest of readdirSync(join(quarantine, fanOut))) {
      const path = join(quarantine, fanOut, rest);
      found.count++;
      if (statSync(path).size >= LARGE_BYTES) found.large.set(fanOut + rest, path);
    }
  }
  return found;
}

export async function inflateLoose(
  id: string,
  path: string,
): Promise<{ type: string; size: number; content: AsyncGenerator<Buffer, void> }> {
  const damaged = new ScanFailure('git', `object ${id} is damaged`);
  const inflate = process.getBuiltinModule('node:zlib').createInflate({ chunkSize: 256 * 1024 });
  createReadStream(path, { highWaterMark: 256 * 1024 })
    .on('error', (error) => inflate.destroy(error))
    .pipe(inflate);
  const pieces = inflate[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
  const next = async (): Promise<Buffer | undefined> =>
    (await pieces.next().catch(() => Promise.reject(damaged))).value;

  const first = (await next()) ?? Buffer.alloc(0);
  const [header, type, size] = /^(\w+) (\d+)\0/.exec(first.toString('latin1', 0, 64)) ?? [];
  if (!header || !type) throw damaged;

  async function* content(headerLength: number): AsyncGenerator<Buffer, void> {
    let left = Number(size);
    for (let piece: Buffer | undefined = first.subarray(headerLength); piece; piece = await next()) {
      left -= piece.length;
      yield piece;
    }
    if (left !== 0) throw damaged;
  }
  return { type, size: Number(size), content: content(header.length) };
}
