import { createHash } from 'node:crypto';
import { on } from 'node:events';
import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { constants, createGzip, type Gzip, type ZlibParams } from 'node:zlib';
import { pack } from 'tar-stream';

export interface ArchiveSetUp {
  file: string;
  time: Date;
}

/** Null ends the archive. */
export type ArchiveRequest = { source: string; path: string; isCompressed: boolean } | null;

export interface Digest {
  sha256: string;
  size: number;
}

const CHUNK_BYTES = 256 * 1024;
const TEXT_LEVEL = 6;

function digester(): { through(this: void, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer>; result(): Digest } {
  const hash = createHash('sha256');
  let size = 0;
  return {
    async *through(chunks) {
      for await (const chunk of chunks) {
        hash.update(chunk);
        size += chunk.length;
        yield chunk;
      }
    },
    result: () => ({ sha256: hash.digest('hex'), size }),
  };
}

const { file, time } = workerData as ArchiveSetUp;
const tar = pack();
const gzip = createGzip({ level: TEXT_LEVEL, chunkSize: CHUNK_BYTES }) as Gzip & ZlibParams;
let wantedLevel = TEXT_LEVEL;

/** Deflating a git pack again would take most of an export's time. The level may change only while zlib is idle. */
async function compress(): Promise<void> {
  let level = TEXT_LEVEL;
  for await (const chunk of tar) {
    if (level !== wantedLevel) {
      level = wantedLevel;
      await new Promise<void>((done) => gzip.params(level, constants.Z_DEFAULT_STRATEGY, done));
    }
    await new Promise((done) => gzip.write(chunk, done));
  }
  gzip.end();
}

async function addFiles(): Promise<void> {
  for await (const [request] of on(parentPort!, 'message') as AsyncIterable<[ArchiveRequest]>) {
    if (!request) return tar.finalize();
    const { source, path, isCompressed } = request;
    wantedLevel = isCompressed ? 0 : TEXT_LEVEL;
    const entry = tar.entry({ name: path, size: (await stat(source)).size, mode: 0o644, mtime: time });
    const digest = digester();
    await pipeline(createReadStream(source, { highWaterMark: CHUNK_BYTES }), digest.through, entry);
    parentPort!.postMessage(digest.result());
  }
}

const whole = digester();
const output = createWriteStream(file, { mode: 0o600, flush: true });
await Promise.all([addFiles(), compress(), pipeline(gzip, whole.through, output)]);
parentPort!.postMessage(whole.result());
