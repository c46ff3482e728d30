import { LIMITS } from '../limits.ts';
import type { ArchiveVisitor, Sink } from './formats.ts';
import { crc32, inflateIfSmall, inflater } from './inflate.ts';

const STORED = 0;
const DEFLATED = 8;
/** A field with this value is continued in a zip64 record. */
const IN_ZIP64 = 0xffff_ffff;
/** The end record, its 64-bit form, or a signature. */
const AFTER_INDEX = ['PK\x05\x06', 'PK\x06\x06', 'PK\x05\x05'];

interface Entry {
  name: string;
  method: number;
  encrypted: boolean;
  checksum: number;
  content: Buffer;
}

/** Reads zip files, and so jar, war, whl, nupkg, docx and the like. */
export function zipReader(visitor: ArchiveVisitor, size: number | undefined): Sink {
  // Where the size is known, pieces are copied as they come, so that the zip is never in memory twice.
  const whole = size !== undefined && size <= LIMITS.zipBytes ? Buffer.alloc(size) : undefined;
  const pieces: Buffer[] = [];
  let length = 0;
  const isTooLarge = (): boolean => Math.max(length, size ?? 0) > LIMITS.zipBytes;
  return {
    write(piece) {
      if (whole) piece.copy(whole, length);
      length += piece.length;
      if (isTooLarge()) pieces.length = 0;
      else if (!whole) pieces.push(piece);
    },
    end() {
      if (isTooLarge()) return visitor.notice('zip-too-large');
      const { entries, complete } = readIndex(whole ?? Buffer.concat(pieces.splice(0)));
      if (!complete) visitor.notice('damaged');
      for (const entry of entries) readEntry(entry, visitor);
    },
  };
}

function readEntry({ name, method, encrypted, checksum, content }: Entry, visitor: ArchiveVisitor): void {
  if (content.length === 0) return checksum === 0 ? undefined : visitor.notice('damaged', name);
  if (encrypted) return visitor.notice('encrypted', name);
  if (method !== STORED && method !== DEFLATED) return visitor.notice('unsupported', name);
  // Entries can share their bytes, so even stored ones count towards the limit.
  if (!visitor.mayExpand(content.length)) return;
  const plain = method === STORED ? content : inflateIfSmall(content);
  if (plain && method === DEFLATED && !visitor.mayExpand(plain.length)) return;
  if (plain && crc32(plain) !== checksum) visitor.notice('damaged', name);
  const sink = plain ? visitor.member(name) : inflater('raw', visitor, name, checksum);
  sink.write(plain ?? content);
  sink.end();
}

function readIndex(zip: Buffer): { entries: Entry[]; complete: boolean } {
  const entries: Entry[] = [];
  try {
    const end = zip.lastIndexOf('PK\x05\x06', undefined, 'latin1');
    let at = zip.readUInt32LE(end < 0 ? end : end + 16);
    if (at === IN_ZIP64) at = readUInt64(zip, readUInt64(zip, end - 12) + 48);
    // Offsets do not count a launch script that was simply put in front.
    const shift = zip.toString('latin1', at, at + 4) === 'PK\x01\x02' ? 0 : zip.indexOf('PK\x03\x04');
    at += shift;
    while (zip.toString('latin1', at, at + 4) === 'PK\x01\x02') {
      const extraStart = at + 46 + zip.readUInt16LE(at + 28);
      const extraEnd = extraStart + zip.readUInt16LE(at + 30);
      const wide = zip64Fields(zip.subarray(extraStart, extraEnd));
      const [, size, headerOffset] = [24, 20, 42].map((offset) => {
        const value = zip.readUInt32LE(at + offset);
        return value === IN_ZIP64 ? (wide.shift() ?? value) : value;
      }) as [number, number, number];
      const headerAt = headerOffset + shift;
      const start = headerAt + 30 + zip.readUInt16LE(headerAt + 26) + zip.readUInt16LE(headerAt + 28);
      entries.push({
        name: zip.toString('utf8', at + 46, extraStart),
        method: zip.readUInt16LE(at + 10),
        encrypted: (zip.readUInt16LE(at + 8) & 1) === 1,
        checksum: zip.readUInt32LE(at + 16),
        content: zip.subarray(start, start + size),
      });
      at = extraEnd + zip.readUInt16LE(at + 32);
    }
    const endsProperly = AFTER_INDEX.includes(zip.toString('latin1', at, at + 4));
    return {
      entries,
      complete: endsProperly && entries.length > 0 && entries.length >= zip.readUInt16LE(end + 10) % 0xffff,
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
