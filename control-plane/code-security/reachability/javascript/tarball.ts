import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar-stream';
import { download, type DownloadError } from '../../../../plugin/host/download.ts';
import { MINUTE_MS } from '../../../platform/core/clock.ts';
import { isCode, writeInto } from './checkout.ts';
import { idOf, type LockedPackage } from './lockfile.ts';
import type { Registry } from './registry.ts';

const MAX_TARBALL_BYTES = 128 * 2 ** 20;
const MAX_FILE_BYTES = 64 * 2 ** 20;
const MAX_TREE_BYTES = 2 * 2 ** 30;

function hasIntegrity(tarball: Buffer, integrity = ''): boolean {
  const given = integrity.split(/\s+/);
  const strongest = ['sha512', 'sha384', 'sha256', 'sha1'].find((name) => integrity.includes(`${name}-`));
  return !!strongest && given.includes(`${strongest}-${createHash(strongest).update(tarball).digest('base64')}`);
}

/** Gives the function that unpacks a package's code into `tree` and lists it. No script runs and no link is made. */
export function packageFetcher(registry: Registry, tree: string): (locked: LockedPackage) => Promise<string[]> {
  let treeBytes = 0;

  function fetchTarball({ name, version }: LockedPackage): Promise<Buffer> {
    const url = `${registry.url}/${name}/-/${posix.basename(name)}-${version}.tgz`;
    const options = { maxBytes: MAX_TARBALL_BYTES, timeoutMs: 10 * MINUTE_MS, authorization: registry.authorization };
    const get = (): Promise<Buffer> => buffer(download(url, options));
    return get().catch((error: DownloadError) => (error.mayPass ? get() : Promise.reject(error)));
  }

  async function unpack(tarball: Buffer, folder: string): Promise<string[]> {
    const entries = extract();
    const unzipped = createGunzip().on('error', (error) => entries.destroy(error));
    Readable.from([tarball]).pipe(unzipped).pipe(entries);
    const code: string[] = [];
    for await (const entry of entries) {
      const { name, type, size } = entry.header;
      const parts = name.replace(/^\.\//, '').split('/').slice(1);
      const path = posix.join(folder, ...parts);
      const isProgram = isCode(path) || (!posix.extname(path) && size < 2 ** 16);
      treeBytes += size;
      if (treeBytes > MAX_TREE_BYTES)
        throw new Error(`the dependencies are larger than ${MAX_TREE_BYTES / 2 ** 30} GiB`);
      if (type !== 'file' || parts.length === 0 || parts.includes('..') || !(isProgram || path.endsWith('.json'))) {
        entry.resume();
        continue;
      }
      if (size > MAX_FILE_BYTES) throw new Error(`one of its files is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB`);
      await writeInto(tree, path, await buffer(entry));
      if (isProgram) code.push(path);
    }
    return code;
  }

  return async (locked) => {
    try {
      if (!locked.integrity) throw new Error('the lockfile gives no integrity');
      const tarball = await fetchTarball(locked);
      if (!hasIntegrity(tarball, locked.integrity)) throw new Error("it does not have the lockfile's integrity");
      return await unpack(tarball, locked.path);
    } catch (cause) {
      throw new Error(`cannot get ${idOf(locked)}: ${(cause as Error).message}`, { cause });
    }
  };
}
