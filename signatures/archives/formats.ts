import type { NoticeReason } from '../limits.ts';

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
}

export type ArchiveFormat = 'gzip' | 'zip' | 'tar' | 'unsupported';

const SNIFF_LENGTH = 512;
/** An executable jar or a Python zipapp is a launch script and then a zip. */
const LONGEST_LAUNCH_SCRIPT = 32 * 1024;

const SIGNATURES: [format: ArchiveFormat, offset: number, signature: string][] = [
  ['gzip', 0, '\x1f\x8b\x08'],
  ['zip', 0, 'PK\x03\x04'],
  ['tar', 257, 'ustar\x00'],
  ['tar', 257, 'ustar  \x00'],
  // xz, Zstandard, bzip2, 7-Zip and RAR.
  ['unsupported', 0, '\xfd7zXZ\x00'],
  ['unsupported', 0, '\x28\xb5\x2f\xfd'],
  ['unsupported', 4, '1AY&SY'],
  ['unsupported', 0, '7z\xbc\xaf\x27\x1c'],
  ['unsupported', 0, 'Rar!\x1a\x07'],
];

/** How much of a file's start `formatOf` needs. */
export function sniffLength(head: Buffer): number {
  return isScript(head) ? LONGEST_LAUNCH_SCRIPT : SNIFF_LENGTH;
}

function isScript(head: Buffer): boolean {
  return head[0] === 0x23 && head[1] === 0x21;
}

export function formatOf(head: Buffer): ArchiveFormat | undefined {
  if (isScript(head) && head.subarray(0, LONGEST_LAUNCH_SCRIPT).includes('\nPK\x03\x04')) return 'zip';
  return SIGNATURES.find(
    ([, offset, signature]) =>
      head[offset] === signature.charCodeAt(0) &&
      head.toString('latin1', offset, offset + signature.length) === signature,
  )?.[0];
}

export function isArchive(head: Buffer): boolean {
  return formatOf(head) !== undefined;
}
