import fs from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { Decompress } from 'fzstd';
import { extract, type Header } from 'tar-stream';
import { ScanFailure } from './failure.ts';
import { offThread } from './off-thread.ts';
import { sizeGuard } from './scratch.ts';

const WHITEOUT = '.wh.';
const OPAQUE = '.wh..wh..opq';

export interface UnpackRequest {
  /** Files, lowest layer first. */
  layers: string[];
  into: string;
  maxBytes: number;
}

/**
 * Lays an image's layers over each other. No symbolic link is ever made, so no later entry and no engine can be led
 * out of the folder; what a link pointed to in the image is scanned where it really lies.
 */
export async function unpackLayersHere({ layers, into, maxBytes }: UnpackRequest): Promise<void> {
  const count = sizeGuard('the image', maxBytes);
  fs.mkdirSync(into, { recursive: true });
  for (const layer of layers) {
    const ofThisLayer = new Set([into]);
    const entries = extract();
    const source = Readable.from(decompressed(layer)).on('error', (error) => entries.destroy(error));
    source.pipe(entries as unknown as NodeJS.WritableStream);
    try {
      for await (const entry of entries) {
        count(entry.header.size);
        await apply(into, entry.header, entry as AsyncIterable<Buffer>, ofThisLayer);
        entry.resume();
      }
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (error instanceof ScanFailure || code === 'ENOSPC') throw error;
      throw new ScanFailure('a layer of the image is damaged, or is no tar archive');
    } finally {
      source.destroy();
    }
  }
}

export const unpackLayers = offThread(import.meta.url, unpackLayersHere);

/** Goes by content: media types are often wrong. */
async function* decompressed(layer: string): AsyncGenerator<Uint8Array> {
  const head = Buffer.concat(await fs.createReadStream(layer, { end: 3 }).toArray()).toString('hex');
  if (head.startsWith('1f8b')) {
    const file = fs.createReadStream(layer);
    try {
      yield* file.pipe(createGunzip({ chunkSize: 1 << 18 }));
    } finally {
      // Padding after the gzip data is never read, so the file would stay open.
      file.destroy();
    }
  } else if (head !== '28b52ffd') yield* fs.createReadStream(layer);
  else {
    const ready: Uint8Array[] = [];
    const zstd = new Decompress((piece) => void ready.push(piece));
    // Small pieces, since each is expanded whole.
    for await (const piece of fs.createReadStream(layer, { highWaterMark: 4096 })) {
      zstd.push(piece as Buffer);
      yield* ready.splice(0);
    }
    zstd.push(new Uint8Array(), true);
    yield* ready;
  }
}

async function apply(root: string, header: Header, body: AsyncIterable<Buffer>, ofThisLayer: Set<string>) {
  const path = inside(root, header.name);
  if (path === root) return;
  const [folder, name] = [dirname(path), basename(path)];
  makeFolder(folder, ofThisLayer);

  if (name === OPAQUE) return removeLowerLayers(folder, ofThisLayer);
  if (name.startsWith(WHITEOUT)) {
    const hidden = join(folder, name.slice(WHITEOUT.length));
    if (dirname(hidden) === folder && !ofThisLayer.has(hidden)) remove(hidden);
    return;
  }
  if (header.type === 'directory') return makeFolder(path, ofThisLayer);

  remove(path);
  ofThisLayer.add(path);
  if (header.type === 'link') {
    const original = inside(root, header.linkname);
    if (kindOf(original) === 'file') fs.linkSync(original, path);
  } else if (header.type === 'file' || header.type === 'contiguous-file') {
    await pipeline(body, fs.createWriteStream(path, { flags: 'wx', mode: header.mode & 0o111 ? 0o700 : 0o600 }));
  }
}

/** As in a container, `..` stops at the root. */
function inside(root: string, name: string): string {
  return join(root, posix.resolve('/', name).slice(1));
}

function kindOf(path: string): 'file' | 'folder' | undefined {
  if (!fs.existsSync(path)) return undefined;
  return fs.lstatSync(path).isDirectory() ? 'folder' : 'file';
}

function makeFolder(path: string, ofThisLayer: Set<string>): void {
  if (ofThisLayer.has(path) && kindOf(path) === 'folder') return;
  makeFolder(dirname(path), ofThisLayer);
  if (kindOf(path) === 'file') remove(path);
  fs.mkdirSync(path, { recursive: true });
  ofThisLayer.add(path);
}

function removeLowerLayers(folder: string, ofThisLayer: Set<string>): void {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (!ofThisLayer.has(path)) remove(path);
    else if (entry.isDirectory()) removeLowerLayers(path, ofThisLayer);
  }
}

function remove(path: string): void {
  fs.rmSync(path, { recursive: true, force: true });
}
