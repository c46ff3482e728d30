import loadFflate from './fflate.cjs';
import type { ArchiveVisitor, Sink } from './formats.ts';

/** Deflate expands about a thousandfold at most, so small slices bound the memory that one step can take. */
const SLICE_BYTES = 16 * 1024;
const SMALL_BYTES = 1024 * 1024;
/** The library hoards input that gives no output, and copies all of it at every step. */
const MOST_IDLE_BYTES = 1024 * 1024;
/** A gzip member ends in its checksum and its size. */
const TRAILER_BYTES = 8;
/** What the library passes over after the last member. */
const SPARE_BYTES = 3;
const NOTHING = Buffer.alloc(0);

export function crc32(bytes: Uint8Array, soFar = 0): number {
  // zlib answers 0 to a null pointer, which an empty buffer may have.
  return bytes.length ? process.getBuiltinModule('node:zlib').crc32(bytes, soFar) : soFar;
}

/** Several times quicker than a stream for a zip's many small members. Undefined for a large or damaged one. */
export function inflateIfSmall(deflated: Buffer): Buffer | undefined {
  if (deflated.length > SMALL_BYTES / 2) return undefined;
  try {
    return process.getBuiltinModule('node:zlib').inflateRawSync(deflated, { maxOutputLength: SMALL_BYTES });
  } catch {
    return undefined;
  }
}

/** Both throw on damage. */
interface Decoder {
  push(slice: Uint8Array): void;
  /** `zeros` is how many followed the last slice. */
  end(zeros: number): void;
}

type Emit = (piece: Uint8Array) => void;

/** Inflates into a new member of the archive. Synchronous, unlike zlib's streams, so that a deadline can stop it. */
export function inflater(format: 'gzip' | 'raw', visitor: ArchiveVisitor, name?: string, checksum?: number): Sink {
  const member = visitor.member(name);
  const inflated: Uint8Array[] = [];
  const emit: Emit = (piece) => piece.length && inflated.push(piece);
  const decoder = format === 'gzip' ? gzipDecoder(emit) : rawDecoder(emit, checksum);
  let idleBytes = 0;
  let heldZeros = 0;
  let stopped = false;

  function step(work: () => void): void {
    if (stopped) return;
    try {
      work();
    } catch {
      stopped = true;
      visitor.notice('damaged', name);
    }
    for (const piece of inflated.splice(0)) {
      if (visitor.mayExpand(piece.length)) member.write(Buffer.from(piece.buffer, piece.byteOffset, piece.length));
      else stopped = true;
    }
  }

  function push(slice: Uint8Array): void {
    step(() => {
      decoder.push(slice);
      idleBytes = inflated.length ? 0 : idleBytes + slice.length;
      if (idleBytes > MOST_IDLE_BYTES) throw new Error('it gives no output');
    });
  }

  return {
    write(piece) {
      // Zeros may pad a gzip file to a block's end, so they wait until something else follows them.
      let length = piece.length;
      if (format === 'gzip') while (length > 0 && piece[length - 1] === 0) length--;
      if (length > 0) {
        for (let left = heldZeros; left > 0 && !stopped; left -= SLICE_BYTES)
          push(new Uint8Array(Math.min(left, SLICE_BYTES)));
        for (let at = 0; at < length && !stopped; at += SLICE_BYTES)
          push(piece.subarray(at, Math.min(at + SLICE_BYTES, length)));
        heldZeros = 0;
      }
      heldZeros += piece.length - length;
    },
    end() {
      step(() => decoder.end(heldZeros));
      member.end();
    },
  };
}

function rawDecoder(emit: Emit, checksum: number | undefined): Decoder {
  let actual = 0;
  const stream = new (loadFflate().Inflate)((piece) => {
    actual = crc32(piece, actual);
    emit(piece);
  });
  return {
    push: (slice) => stream.push(slice),
    end() {
      stream.push(NOTHING, true);
      if (checksum !== undefined && actual !== checksum) throw new Error('wrong checksum');
    },
  };
}

/** The library skips each member's trailer unread, so they are looked up here, in the input since the last output. */
function gzipDecoder(emit: Emit): Decoder {
  let recent: Buffer = NOTHING;
  let pushed = 0;
  let checksum = 0;
  let size = 0;
  let hasEmitted = false;
  let isPastHeader = false;
  let isIntact = true;

  const stream = new (loadFflate().Gunzip)((piece) => {
    checksum = crc32(piece, checksum);
    size += piece.length;
    isPastHeader = true;
    hasEmitted ||= piece.length > 0;
    emit(piece);
  });

  /** A wrong trailer is reported only at the end, since the members after it can still be read. */
  function checkTrailerIn(bytes: Buffer): void {
    const trailer = Buffer.alloc(TRAILER_BYTES);
    trailer.writeUInt32LE(checksum);
    trailer.writeUInt32LE(size >>> 0, 4);
    isIntact &&= bytes.includes(trailer);
    checksum = size = 0;
  }

  stream.onmember = (offset) => {
    const end = recent.length - (pushed - offset);
    checkTrailerIn(recent.subarray(end - TRAILER_BYTES, end));
  };

  function push(slice: Uint8Array): void {
    recent = Buffer.concat([recent, slice]);
    pushed += slice.length;
    hasEmitted = false;
    stream.push(slice);
    if (hasEmitted) recent = recent.subarray(-slice.length - TRAILER_BYTES);
  }

  return {
    push,
    end(zeros) {
      // The first of the zeros may be the member's own, and the library takes a few too many.
      const ending = [recent.subarray(-TRAILER_BYTES - SPARE_BYTES), Buffer.alloc(Math.min(zeros, TRAILER_BYTES))];
      if (zeros) push(Buffer.alloc(Math.min(zeros, SPARE_BYTES)));
      if (!isPastHeader) throw new Error('it ends in its header');
      stream.push(NOTHING, true);
      checkTrailerIn(Buffer.concat(ending));
      if (!isIntact) throw new Error('wrong checksum or size');
    },
  };
}
