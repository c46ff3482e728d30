// Writes packs entry by entry, so that a test chooses every delta, and may write what git never would.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';

const [BLOB, OFFSET_DELTA, ID_DELTA] = [3, 6, 7];
const sha1 = (...parts) => createHash('sha1').update(Buffer.concat(parts)).digest();
const word = (number) => Buffer.from(number.toString(16).padStart(8, '0'), 'hex');

export const blobId = (content) => sha1(Buffer.from(`blob ${content.length}\0`), content).toString('hex');

function varint(number) {
  return number < 128 ? [number] : [(number & 127) | 128, ...varint(number >> 7)];
}

function distanceBytes(distance, more = 0) {
  const last = (distance & 127) | more;
  return distance < 128 ? [last] : [...distanceBytes((distance >> 7) - 1, 128), last];
}

/** `pieces` are Buffers to insert, and `[start, end]` of the base to copy. Gives the delta and what it makes. */
export function deltaOf(base, pieces) {
  const content = Buffer.concat(pieces.map((piece) => (Array.isArray(piece) ? base.subarray(...piece) : piece)));
  const bytes = [...varint(base.length), ...varint(content.length)];
  const littleEndian = (number) => [number & 255, (number >> 8) & 255, number >> 16];
  for (const piece of pieces) {
    if (!Array.isArray(piece)) for (const byte of piece) bytes.push(1, byte);
    else if (piece[1] > piece[0]) bytes.push(0xf7, ...littleEndian(piece[0]), ...littleEndian(piece[1] - piece[0]));
  }
  return { content, delta: Buffer.from(bytes) };
}

/** Each entry has `content`; a delta also has `delta`, and `base`, which is another entry. `path` has no extension. */
export function writePack(path, entries) {
  const parts = [Buffer.from('PACK'), word(2), word(entries.length)];
  const offsets = new Map();
  let offset = 12;
  for (const entry of entries) {
    const { content, base, delta, byId = !offsets.has(base) } = entry;
    const data = delta ?? content;
    const type = base ? (byId ? ID_DELTA : OFFSET_DELTA) : BLOB;
    const header = varint(((data.length >> 4) << 7) | (type << 4) | (data.length & 15));
    if (base)
      header.push(...(byId ? Buffer.from(blobId(base.content), 'hex') : distanceBytes(offset - offsets.get(base))));
    parts.push(Buffer.concat([Buffer.from(header), deflateSync(data, { level: 1, memLevel: 2 })]));
    offsets.set(entry, offset);
    offset += parts.at(-1).length;
  }
  const trailer = sha1(...parts);
  writeFileSync(`${path}.pack`, Buffer.concat([...parts, trailer]));

  const sorted = entries
    .map((entry) => ({ id: Buffer.from(blobId(entry.content), 'hex'), offset: offsets.get(entry) }))
    .sort((a, b) => a.id.compare(b.id));
  const index = [
    Buffer.from('\xfftOc\0\0\0\x02', 'latin1'),
    ...Array.from({ length: 256 }, (_, byte) => word(sorted.filter(({ id }) => id[0] <= byte).length)),
    ...sorted.map(({ id }) => id),
    // Checksums of the entries, which reading does not use.
    Buffer.alloc(4 * sorted.length),
    ...sorted.map((each) => word(each.offset)),
    trailer,
  ];
  writeFileSync(`${path}.idx`, Buffer.concat([...index, sha1(...index)]));
}
