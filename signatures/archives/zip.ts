import type { ArchiveVisitor, Sink } from './formats.ts';
import { bytesAt, type Held } from './held.ts';
import { crc32, inflateIfSmall, inflater } from './inflate.ts';
import { readWithSevenZip } from './seven-zip.ts';

const STORED = 0;
const DEFLATED = 8;
/** A field with this value is continued in a zip64 record. */
const IN_ZIP64 = 0xffff_ffff;
/** The end record, its 64-bit form, or a signature. */
const AFTER_INDEX = ['PK\x05\x06', 'PK\x06\x06', 'PK\x05\x05'];
const PIECE_BYTES = 1024 * 1024;
/** How far from its ends a zip's first entry and its end record are looked for. */
const MARGIN_BYTES = 32 * PIECE_BYTES;

interface Entry {
  name: string;
  method: number;
  encrypted: boolean;
  checksum: number;
  start: number;
  size: number;
}

/** Reads zip files, and so jar, war, whl, nupkg, docx and the like. */
export function readZip(zip: Held, visitor: ArchiveVisitor): void {
  const { entries, complete } = readIndex(zip);
  const isUnusual = ({ method, encrypted }: Entry): boolean => !encrypted && method !== STORED && method !== DEFLATED;
  if (complete && entries.some(isUnusual)) {
    visitor.onRareMethod?.();
    return readWithSevenZip('zip', zip, visitor);
  }
  if (!complete) visitor.notice('damaged');
  for (const entry of entries) readEntry(zip, entry, visitor);
}

function readEntry(zip: Held, entry: Entry, visitor: ArchiveVisitor): void {
  const { name, method, encrypted, checksum, start, size } = entry;
  if (size <= 0) return checksum === 0 ? undefined : visitor.notice('damaged', name);
  if (encrypted) return visitor.notice('encrypted', name);
  if (method !== STORED && method !== DEFLATED) return visitor.notice('damaged', name);
  // Entries can share their bytes, so even stored ones count towards the limit.
  if (!visitor.mayExpand(size)) return;
  const small = method === DEFLATED && size <= PIECE_BYTES ? inflateIfSmall(bytesAt(zip, start, size)) : undefined;
  if (small && !visitor.mayExpand(small.length)) return;
  const sink = small || method === STORED ? checked(visitor, entry) : inflater('raw', visitor, name, checksum);
  if (small) sink.write(small);
  else
    for (let at = 0; at < size; at += PIECE_BYTES)
      sink.write(bytesAt(zip, start + at, Math.min(PIECE_BYTES, size - at)));
  sink.end();
}

function checked(visitor: ArchiveVisitor, { name, checksum }: Entry): Sink {
  const member = visitor.member(name);
  let actual = 0;
  return {
    write(piece) {
      actual = crc32(piece, actual);
      member.write(piece);
    },
    end() {
      if (actual !== checksum) visitor.notice('damaged', name);
      member.end();
    },
  };
}

function readIndex(file: Held): { entries: Entry[]; complete: boolean } {
  const entries: Entry[] = [];
  const markAt = (at: number): string => bytesAt(file, at, 4).toString('latin1');
  try {
    const tail = bytesAt(file, Math.max(0, file.size - MARGIN_BYTES), MARGIN_BYTES);
    const end = tail.lastIndexOf('PK\x05\x06', undefined, 'latin1');
    let next = tail.readUInt32LE(end < 0 ? end : end + 16);
    if (next === IN_ZIP64) next = readUInt64(bytesAt(file, readUInt64(tail, end - 12) + 48, 8), 0);
    // Offsets do not count a launch script that was simply put in front.
    const shift = markAt(next) === 'PK\x01\x02' ? 0 : bytesAt(file, 0, MARGIN_BYTES).indexOf('PK\x03\x04');
    next += shift;
    while (markAt(next) === 'PK\x01\x02') {
      const fixed = bytesAt(file, next, 46);
      const extraStart = 46 + fixed.readUInt16LE(28);
      const record = bytesAt(file, next, extraStart + fixed.readUInt16LE(30));
      const wide = zip64Fields(record.subarray(extraStart));
      const [, size, headerOffset] = [24, 20, 42].map((offset) => {
        const value = fixed.readUInt32LE(offset);
        return value === IN_ZIP64 ? (wide.shift() ?? value) : value;
      }) as [number, number, number];
      const header = bytesAt(file, headerOffset + shift, 30);
      const start = headerOffset + shift + 30 + header.readUInt16LE(26) + header.readUInt16LE(28);
      entries.push({
        name: record.toString('utf8', 46, extraStart),
        method: fixed.readUInt16LE(10),
        encrypted: (fixed.readUInt16LE(8) & 1) === 1,
        checksum: fixed.readUInt32LE(16),
        start,
        size: Math.min(size, file.size - start),
      });
      next += record.length + fixed.readUInt16LE(32);
    }
    const endsProperly = AFTER_INDEX.includes(markAt(next));
    return {
      entries,
      complete: endsProperly && entries.length > 0 && entries.length >= tail.readUInt16LE(end + 10) % 0xffff,
    };
  } catch (error) {
    // An offset that points outside the file.
    if (error instanceof RangeError) return { entries, complete: false };
    throw error;
  }
}

function zip64Fields(extra: Buffer): number[] {
  for (let at = 0; at + 4 <= extra.length; at += 4 + extra.readUInt16LE(at + 2)) {
    if (extra.readUInt16LE(at) !== 1) continue;
    return Array.from({ length: extra.readUInt16LE(at + 2) >> 3 }, (_, index) => readUInt64(extra, at + 4 + 8 * index));
  }
  return [];
}

function readUInt64(bytes: Buffer, at: number): number {
  return Number(bytes.readBigUInt64LE(at));
}
