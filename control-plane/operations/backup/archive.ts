import { createReadStream, createWriteStream, mkdirSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ReadableStream } from 'node:stream/web';
import { createGunzip, createGzip } from 'node:zlib';
import { Decrypter, Encrypter } from 'age-encryption';
import tar from 'tar-stream';
import { errorCode, messageOf } from '../../../plugin/host/files.ts';

const AGE_HEADER = 'age-encryption.org/v1\n';

export interface ArchiveWriter {
  addText(name: string, text: string): Promise<void>;
  /** Takes as much of the file as there is now, so that one that grows does no harm. */
  addFile(name: string, file: FileHandle): Promise<void>;
}

/** `Readable.toWeb` counts chunks and not bytes, and would hold up to a gigabyte. */
const pulled = (stream: AsyncIterable<Uint8Array>): ReadableStream<Uint8Array> => ReadableStream.from(stream);

/** Writes a new file that only its owner may read. */
export async function writeArchive(
  pathOrDescriptor: string | number,
  passphrase: string,
  fill: (archive: ArchiveWriter) => Promise<void>,
  scryptWorkFactor = 18,
): Promise<void> {
  const [pack, gzip, encrypter] = [tar.pack(), createGzip({ level: 1 }), new Encrypter()];
  encrypter.setPassphrase(passphrase);
  encrypter.setScryptWorkFactor(scryptWorkFactor);
  const encrypted = await encrypter.encrypt(pulled(gzip));
  const add = (name: string, size: number, mode: number, content: Readable): Promise<void> =>
    pipeline(content, pack.entry({ name, size, mode }));
  const filling = fill({
    addText: (name, text) => add(name, Buffer.byteLength(text), 0o600, Readable.from(Buffer.from(text))),
    async addFile(name, file) {
      const { size, mode } = await file.stat();
      const content = size ? file.createReadStream({ end: size - 1, autoClose: false }) : Readable.from([]);
      await add(name, size, mode & 0o777, content);
    },
  });
  const [path, fd] = typeof pathOrDescriptor === 'string' ? [pathOrDescriptor] : ['', pathOrDescriptor];
  try {
    await Promise.all([
      pipeline(encrypted, createWriteStream(path, { fd, flags: 'wx', mode: 0o600, flush: true })),
      pipeline(pack, gzip),
      filling.then(() => pack.finalize()),
    ]);
  } finally {
    pack.destroy();
    gzip.destroy();
  }
}

async function requireAgeFile(path: string): Promise<void> {
  let start: string;
  try {
    const file = await open(path);
    const read = await file.read({ length: AGE_HEADER.length }).finally(() => file.close());
    start = read.buffer.toString('latin1', 0, read.bytesRead);
  } catch (cause) {
    throw new Error(`cannot read ${path} (${String(errorCode(cause))})`, { cause });
  }
  if (start.startsWith(`${AGE_HEADER.trim()}\r`)) {
    throw new Error(`${path} is damaged: its line ends were changed, as by a transfer in text mode`);
  }
  if (start !== AGE_HEADER) throw new Error(`${path} ${start ? 'is not a Forgeward backup' : 'is empty'}`);
}

async function unpackEntries(entries: tar.Extract, folder: string): Promise<void> {
  for await (const entry of entries) {
    const { name, type, mode } = entry.header;
    if (type !== 'file' || name.split('/').some((part) => ['', '.', '..'].includes(part))) {
      throw new Error('it has an entry that no backup has');
    }
    mkdirSync(dirname(join(folder, name)), { recursive: true, mode: 0o700 });
    const file = await open(join(folder, name), 'wx', 0o600);
    await file.chmod(mode & 0o777);
    await pipeline(entry, file.createWriteStream({ flush: true }));
  }
}

/** Succeeds only once the last byte has proved to be as it was written. */
export async function unpackArchive(path: string, passphrase: string, folder: string): Promise<void> {
  await requireAgeFile(path);
  const decrypter = new Decrypter();
  decrypter.addPassphrase(passphrase);
  try {
    const decrypted = await decrypter.decrypt(pulled(createReadStream(path)));
    const entries = tar.extract();
    await Promise.all([unpackEntries(entries, folder), pipeline(decrypted, createGunzip(), entries)]);
  } catch (cause) {
    const message = messageOf(cause);
    if (cause instanceof Error && 'syscall' in cause) throw new Error(`cannot unpack ${path}: ${message}`, { cause });
    // age has no error codes.
    if (message.startsWith('no identity matched')) {
      throw new Error(`the passphrase does not open ${path}, or the file's first lines are damaged`, { cause });
    }
    throw new Error(`${path} is damaged or cut short (${message.replace(/\p{C}/gu, '?').slice(0, 80)})`, { cause });
  }
}
