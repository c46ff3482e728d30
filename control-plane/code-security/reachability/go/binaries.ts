import { join } from 'node:path';
import { readPart, walk } from '../files.ts';

const MAX_SECTION_NAMES_BYTES = 2 ** 16;
const OTHER_EXECUTABLE = /^(4d5a|c[ef]faedfe)/;

/** The names of an ELF file's sections, run together; empty when it has no table of them. */
async function sectionNames(path: string, header: Buffer): Promise<string> {
  const [is64, isLittle] = [header[4] === 2, header[5] === 1];
  const viewOf = (bytes: Buffer) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const half = (at: number): number => viewOf(header).getUint16(at, isLittle);
  const word = (bytes: Buffer, at: number): number =>
    is64 ? Number(viewOf(bytes).getBigUint64(at, isLittle)) : viewOf(bytes).getUint32(at, isLittle);
  const table = word(header, is64 ? 0x28 : 0x20);
  if (table === 0) return '';
  const entry = await readPart(path, table + half(is64 ? 0x3a : 0x2e) * half(is64 ? 0x3e : 0x32), 64);
  const length = Math.min(word(entry, is64 ? 0x20 : 0x14), MAX_SECTION_NAMES_BYTES);
  return (await readPart(path, word(entry, is64 ? 0x18 : 0x10), length)).toString('latin1');
}

/**
 * The files that are or may be Go programs. An image holds thousands of other executables, and starting the engine for
 * each would use up the time.
 */
export async function* goBinaries(root: string): AsyncGenerator<{ path: string; isCertain: boolean }> {
  for await (const { path, isLink } of walk(root)) {
    if (isLink) continue;
    const header = await readPart(join(root, path), 0, 64);
    const magic = header.toString('hex', 0, 4);
    if (OTHER_EXECUTABLE.test(magic) && !/\.dll$/i.test(path)) yield { path, isCertain: false };
    if (magic !== '7f454c46') continue;
    const names = await sectionNames(join(root, path), header).catch(() => '');
    if (!names || names.includes('.go.buildinfo')) yield { path, isCertain: Boolean(names) };
  }
}
