import type { ArchiveVisitor, Sink } from './formats.ts';

const BLOCK = 512;
const MAX_NAME_RECORD = 64 * 1024;

/** Reads ustar, GNU and pax archives. */
export function tarReader(visitor: ArchiveVisitor): Sink {
  const header = Buffer.alloc(BLOCK);
  let headerLength = 0;
  let content: Sink | undefined;
  let contentLeft = 0;
  let paddingLeft = 0;
  let longName: string | undefined;
  let isLost = false;
  let isDamaged = false;

  function nameRecord(read: (text: string) => string | undefined): Sink {
    const pieces: Buffer[] = [];
    return { write: (piece) => pieces.push(piece), end: () => (longName = read(Buffer.concat(pieces).toString())) };
  }

  function beginEntry(): void {
    if (header.every((byte) => byte === 0)) return;
    const size = field(header, 124, 12).trim();
    isLost = !/^[0-7]*$/.test(size);
    // Reading goes on, since the size may well be right.
    isDamaged ||= isLost || !hasItsChecksum(header);
    const type = field(header, 156, 1);
    // A folder has no content, whatever size it claims.
    contentLeft = isLost || type === '5' ? 0 : Number.parseInt(size || '0', 8);
    paddingLeft = -contentLeft & (BLOCK - 1);
    if (type === 'L' && contentLeft <= MAX_NAME_RECORD) {
      content = nameRecord((text) => text.split('\0')[0]);
    } else if (type === 'x' && contentLeft <= MAX_NAME_RECORD) {
      content = nameRecord((text) => /^\d+ path=(.*)$/m.exec(text)?.[1]);
    } else {
      const prefix = field(header, 257, 6) === 'ustar' ? field(header, 345, 155) : '';
      const name = longName ?? (prefix ? `${prefix}/` : '') + field(header, 0, 100);
      longName = undefined;
      content = contentLeft > 0 ? visitor.member(name) : undefined;
    }
  }

  return {
    write(piece) {
      for (let at = 0; at < piece.length && !isLost; ) {
        if (contentLeft > 0) {
          const part = piece.subarray(at, at + contentLeft);
          content?.write(part);
          at += part.length;
          contentLeft -= part.length;
          if (contentLeft === 0) content?.end();
        } else if (paddingLeft > 0) {
          const skipped = Math.min(paddingLeft, piece.length - at);
          at += skipped;
          paddingLeft -= skipped;
        } else {
          const copied = piece.copy(header, headerLength, at);
          at += copied;
          headerLength = (headerLength + copied) % BLOCK;
          if (headerLength === 0) beginEntry();
        }
      }
    },
    end() {
      if (contentLeft > 0) content?.end();
      const endsInHeader = header.subarray(0, headerLength).some((byte) => byte !== 0);
      if (isDamaged || contentLeft > 0 || endsInHeader) visitor.notice('damaged');
    },
  };
}

/** The sum of the bytes, with blanks for the field itself. Some old programs add them as signed numbers. */
function hasItsChecksum(header: Buffer): boolean {
  let sum = 0;
  let negatives = 0;
  for (let at = 0; at < BLOCK; at++) {
    const byte = at >= 148 && at < 156 ? 32 : header[at]!;
    sum += byte;
    negatives += byte >> 7;
  }
  return [sum, sum - 256 * negatives].includes(Number.parseInt(field(header, 148, 8), 8));
}

function field(header: Buffer, offset: number, length: number): string {
  const bytes = header.subarray(offset, offset + length);
  const end = bytes.indexOf(0);
  return bytes.toString('utf8', 0, end === -1 ? length : end);
}
