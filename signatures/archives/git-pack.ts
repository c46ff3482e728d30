// Git bundles and packs. Objects are shown as they come, under their ids, since a path takes a history to work out.
import { type ArchiveVisitor, isArchive } from './formats.ts';
import { bytesAt, type Held } from './held.ts';

const TYPES = ['', 'commit', 'tree', 'blob', 'tag'];
const OFFSET_DELTA = 6;
const ID_DELTA = 7;
const HEAD_BYTES = 16 * 1024 * 1024;
const CACHED_BYTES = 64 * 1024 * 1024;
/** An object is inflated whole. */
const WHOLE_BYTES = 512 * 1024 * 1024;
/** More than a rule sees on either side of a value. */
const SEAM_BYTES = 2048;
/** Rebuilding an object costs about this share of scanning it. */
const REBUILDING_COST = 1 / 20;
const BREAK = Buffer.from('\n');

interface GitObject {
  /** Undefined for what is left of a delta whose base is not in the pack. */
  type: string | undefined;
  content: Buffer;
  /** Of a delta: what it adds, and what stands around each of its seams. The rest was shown with its base. */
  changed?: Buffer;
}

interface Packed {
  kind: number;
  data: Buffer;
  base: number | string | undefined;
  end: number;
}

type Spend = (bytes: number, cost?: number) => void;

class PastLimit extends Error {}

function packedAt(pack: Held, start: number, idBytes: number, spend: Spend): Packed {
  const header = bytesAt(pack, start, 64);
  let at = 0;
  let byte = header.readUInt8(at++);
  const kind = (byte >> 4) & 7;
  let size = byte & 15;
  for (let scale = 16; byte & 128; scale *= 128) size += ((byte = header.readUInt8(at++)) & 127) * scale;
  let base: Packed['base'];
  if (kind === ID_DELTA) base = header.toString('hex', at, (at += idBytes));
  if (kind === OFFSET_DELTA) {
    let back = (byte = header.readUInt8(at++)) & 127;
    while (byte & 128) back = (back + 1) * 128 + ((byte = header.readUInt8(at++)) & 127);
    if (back === 0) throw new Error('it is its own base');
    base = start - back;
  }
  spend(size);
  const deflated = bytesAt(pack, start + at, Math.ceil(size * 1.2) + 1024);
  const options = { info: true, maxOutputLength: size + 1 };
  const inflated = process.getBuiltinModule('node:zlib').inflateSync(deflated, options) as unknown;
  const { buffer, engine } = inflated as { buffer: Buffer; engine: { bytesWritten: number } };
  return { kind, data: buffer, base, end: start + at + engine.bytesWritten };
}

/** Without the base, what the delta adds. */
function applyDelta(delta: Buffer, base: Buffer | undefined, spend: Spend): Omit<GitObject, 'type'> {
  const parts: Buffer[] = [];
  const changed: Buffer[] = [];
  let at = 0;
  for (let sizes = 0; sizes < 2; ) if (delta.readUInt8(at++) < 128) sizes++;
  while (at < delta.length) {
    const code = delta[at++]!;
    if (code < 128) {
      parts.push(delta.subarray(at, (at += code)));
      changed.push(parts.at(-1)!);
      continue;
    }
    let [offset, length] = [0, 0];
    for (let bit = 0; bit < 4; bit++) if (code & (1 << bit)) offset += delta.readUInt8(at++) * 256 ** bit;
    for (let bit = 0; bit < 3; bit++) if (code & (16 << bit)) length += delta.readUInt8(at++) * 256 ** bit;
    const copied = base?.subarray(offset, offset + (length || 0x1_0000)) ?? BREAK;
    parts.push(copied);
    if (copied.length <= 2 * SEAM_BYTES) changed.push(copied);
    else changed.push(copied.subarray(0, SEAM_BYTES), BREAK, copied.subarray(-SEAM_BYTES));
  }
  spend(
    parts.reduce((sum, part) => sum + part.length, 0),
    REBUILDING_COST,
  );
  return { content: Buffer.concat(parts), changed: Buffer.concat(changed) };
}

export function readGitPack(pack: Held, visitor: ArchiveVisitor): void {
  const head = bytesAt(pack, 0, HEAD_BYTES);
  const start = head[0] === 0x50 ? 0 : head.indexOf('\n\nPACK') + 2;
  const hash = head.subarray(0, start).includes('@object-format=sha256') ? 'sha256' : 'sha1';
  const offsets = new Map<string, number>();
  const cache = new Map<number, GitObject>();
  let cachedBytes = 0;

  const spend: Spend = (bytes, cost = 1) => {
    if (bytes > WHOLE_BYTES) visitor.notice('too-large');
    if (bytes > WHOLE_BYTES || !visitor.mayExpand(bytes * cost)) throw new PastLimit();
  };
  const read = (at: number): Packed => packedAt(pack, at, hash === 'sha1' ? 20 : 32, spend);
  function objectOf(at: number, packed?: Packed): GitObject {
    const known = cache.get(at);
    if (known) return known;
    const { kind, data, base } = packed ?? read(at);
    const baseAt = typeof base === 'string' ? offsets.get(base) : base;
    const from = baseAt === undefined || baseAt >= at ? undefined : objectOf(baseAt);
    const object =
      base === undefined
        ? { type: TYPES[kind], content: data }
        : { type: from?.type, ...applyDelta(data, from?.content, spend) };
    if ((cachedBytes += object.content.length) > CACHED_BYTES) {
      cache.clear();
      cachedBytes = object.content.length;
    }
    cache.set(at, object);
    return object;
  }

  /** Undefined past the limit, or where the pack is damaged. */
  function next(at: number): (GitObject & { end: number }) | undefined {
    try {
      const packed = read(at);
      return { ...objectOf(at, packed), end: packed.end };
    } catch (error) {
      if (!(error instanceof PastLimit)) visitor.notice('damaged');
      return undefined;
    }
  }

  if (head.toString('latin1', start, start + 4) !== 'PACK' || head.length < start + 12)
    return visitor.notice('damaged');
  for (let left = head.readUInt32BE(start + 8), at = start + 12; left > 0; left--) {
    const object = next(at);
    if (!object) return;
    const { type, content, changed, end } = object;
    const shown = changed && !isArchive(content) ? changed : content;
    if (changed && !visitor.mayExpand(shown.length)) return;
    const id = process
      .getBuiltinModule('node:crypto')
      .createHash(hash)
      .update(`${type} ${content.length}\0`)
      .update(content)
      .digest('hex');
    offsets.set(id, at);
    const member = visitor.member(type ? `${type} ${id}` : 'a change to an earlier object');
    member.write(shown);
    member.end();
    at = end;
  }
}
