import type { NoticeReason } from '../limits.ts';
import { cpioHeaderOf } from './cpio.ts';

/** Takes a file piece by piece. It may keep the pieces, so their memory must not be used again. */
export interface Sink {
  write(piece: Buffer): void;
  end(): void;
}

/** What an archive reader reports to. */
export interface ArchiveVisitor {
  /** `name` is absent for the one nameless member of a gzip file. */
  member(name?: string): Sink;
  notice(reason: NoticeReason, name?: string): void;
  /** Counts inflated bytes. False once the file has expanded past its limit. */
  mayExpand(bytes: number): boolean;
  /** Hears that a zip's members are packed by another method than deflate. */
  onRareMethod?(): void;
}

/** As 7-Zip names them. */
export type SevenZipFormat = 'xz' | 'zstd' | 'bzip2' | '7z' | 'rar' | 'rar5' | 'ar' | 'rpm' | 'lzma' | 'cab';
export type ArchiveFormat = 'gzip' | 'zip' | 'tar' | 'cpio' | 'git' | SevenZipFormat | 'unsupported';

const SNIFF_LENGTH = 512;
/** An executable jar or a Python zipapp is a launch script and then a zip. */
const LONGEST_LAUNCH_SCRIPT = 32 * 1024;

/** native/views.c has the same list. */
const SIGNATURES: [format: ArchiveFormat, offset: number, signature: string][] = [
  ['gzip', 0, '\x1f\x8b\x08'],
  ['zip', 0, 'PK\x03\x04'],
  ['tar', 257, 'ustar\x00'],
  ['tar', 257, 'ustar  \x00'],
  ['git', 0, '# v2 git bundle\n'],
  ['git', 0, '# v3 git bundle\n'],
  ['git', 0, 'PACK\0\0\0\x02'],
  ['xz', 0, '\xfd7zXZ\x00'],
  ['zstd', 0, '\x28\xb5\x2f\xfd'],
  // A skippable frame, with which pzstd begins.
  ['zstd', 0, '\x50\x2a\x4d\x18'],
  ['bzip2', 4, '1AY&SY'],
  ['7z', 0, '7z\xbc\xaf\x27\x1c'],
  ['rar', 0, 'Rar!\x1a\x07\x00'],
  ['rar5', 0, 'Rar!\x1a\x07\x01'],
  // Other ar files are libraries, whose own bytes show all that they hold.
  ['ar', 0, '!<arch>\ndebian'],
  ['rpm', 0, '\xed\xab\xee\xdb'],
  ['cab', 0, 'MSCF\0\0\0\0'],
  // LZ4 and lzip.
  ['unsupported', 0, '\x04\x22\x4d\x18'],
  ['unsupported', 0, 'LZIP\x01'],
];

/** It has no mark: the usual settings, a dictionary of at least 64 KiB, a size that is unknown or credible, and a zero. */
const LZMA_HEADER = /^5d0000(?!0000).{4}(f{16}|.{10}0{6})00/;

/** How much of a file's start `formatOf` needs. */
export function sniffLength(head: Buffer): number {
  return isScript(head) ? LONGEST_LAUNCH_SCRIPT : SNIFF_LENGTH;
}

function isScript(head: Buffer): boolean {
  return head[0] === 0x23 && head[1] === 0x21;
}

export function formatOf(head: Buffer): ArchiveFormat | undefined {
  if (isScript(head) && head.subarray(0, LONGEST_LAUNCH_SCRIPT).includes('\nPK\x03\x04')) return 'zip';
  if ((head[0] === 0x30 || head[0] === 0xc7) && cpioHeaderOf(head.subarray(0, SNIFF_LENGTH))) return 'cpio';
  if (head[0] === 0x5d && LZMA_HEADER.test(head.toString('hex', 0, 14))) return 'lzma';
  return SIGNATURES.find(
    ([, offset, signature]) =>
      head[offset] === signature.charCodeAt(0) &&
      head.toString('latin1', offset, offset + signature.length) === signature,
  )?.[0];
}

export function isArchive(head: Buffer): boolean {
  return formatOf(head) !== undefined;
}
