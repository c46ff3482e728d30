import type { ArchiveVisitor } from './formats.ts';
import { bytesAt, type Held } from './held.ts';

const PIECE_BYTES = 1024 * 1024;
const LONGEST_NAME = 4096;

interface Header {
  length: number;
  nameBytes: number;
  size: number;
  /** Names and contents are padded to this. */
  unit: number;
}

/** In the new, the portable or the binary format. With the name after it, so that little else passes for one. */
export function cpioHeaderOf(bytes: Buffer): Header | undefined {
  const text = bytes.toString('latin1', 0, 110);
  const number = (start: number, length: number, radix: number): number =>
    Number.parseInt(text.slice(start, start + length), radix);
  let header: Header | undefined;
  if (/^07070[12][\da-f]{104}/i.test(text)) {
    header = { length: 110, nameBytes: number(94, 8, 16), size: number(54, 8, 16), unit: 4 };
  } else if (/^070707[0-7]{70}/.test(text)) {
    header = { length: 76, nameBytes: number(59, 6, 8), size: number(65, 11, 8), unit: 1 };
  } else if (bytes.length > 26 && bytes.readUInt16LE(0) === 0o70707) {
    header = {
      length: 26,
      nameBytes: bytes.readUInt16LE(20),
      size: bytes.readUInt16LE(22) * 0x1_0000 + bytes.readUInt16LE(24),
      unit: 2,
    };
  }
  return header && header.nameBytes > 1 && bytes.indexOf(0, header.length) === header.length + header.nameBytes - 1
    ? header
    : undefined;
}

export function readCpio(cpio: Held, visitor: ArchiveVisitor): void {
  function show(name: string | undefined, start: number, end: number): void {
    const member = visitor.member(name);
    for (let at = start; at < end; at += PIECE_BYTES) member.write(bytesAt(cpio, at, Math.min(PIECE_BYTES, end - at)));
    member.end();
  }

  for (let at = 0; at < cpio.size; ) {
    const head = bytesAt(cpio, at, 110 + LONGEST_NAME);
    const header = cpioHeaderOf(head);
    if (!header) break;
    const { length, nameBytes, size, unit } = header;
    const padded = (bytes: number): number => Math.ceil(bytes / unit) * unit;
    const name = head.toString('utf8', length, length + nameBytes - 1);
    at += padded(length + nameBytes);
    if (name === 'TRAILER!!!') {
      // An initramfs goes on with another archive, usually a compressed one.
      for (; at < cpio.size; at += PIECE_BYTES) {
        const next = bytesAt(cpio, at, PIECE_BYTES).findIndex((byte) => byte !== 0);
        if (next >= 0) return show(undefined, at + next, cpio.size);
      }
      return;
    }
    if (size) show(name, at, Math.min(at + size, cpio.size));
    at += padded(size);
  }
  visitor.notice('damaged');
}
