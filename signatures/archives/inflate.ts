import loadFflate from './fflate.cjs';
import type { ArchiveVisitor, Sink } from './formats.ts';

/** Deflate expands about a thousandfold at most, so small slices bound the memory that one step can take. */
const SLICE_BYTES = 16 * 1024;
const SMALL_BYTES = 1024 * 1024;

/** Several times quicker than a stream for a zip's many small members. Undefined for a large or damaged one. */
export function inflateIfSmall(deflated: Buffer): Buffer | undefined {
  if (deflated.length > SMALL_BYTES / 2) return undefined;
  try {
    return process.getBuiltinModule('node:zlib').inflateRawSync(deflated, { maxOutputLength: SMALL_BYTES });
  } catch {
    return undefined;
  }
}

/** Inflates into a new member of the archive. Synchronous, unlike zlib's streams, so that a deadline can stop it. */
export function inflater(format: 'gzip' | 'raw', visitor: ArchiveVisitor, name?: string): Sink {
  const { Gunzip, Inflate } = loadFflate();
  const member = visitor.member(name);
  const inflated: Uint8Array[] = [];
  const stream = new (format === 'gzip' ? Gunzip : Inflate)((piece: Uint8Array) => inflated.push(piece));
  let stopped = false;

  function push(slice: Uint8Array, isLast: boolean): void {
    try {
      stream.push(slice, isLast);
    } catch {
      stopped = true;
      visitor.notice('damaged', name);
    }
    for (const piece of inflated.splice(0)) {
      if (visitor.mayExpand(piece.length)) member.write(Buffer.from(piece.buffer, piece.byteOffset, piece.length));
      else stopped = true;
    }
  }

  return {
    write(piece) {
      for (let at = 0; at < piece.length && !stopped; at += SLICE_BYTES)
        push(piece.subarray(at, at + SLICE_BYTES), false);
    },
    end() {
      if (!stopped) push(new Uint8Array(0), true);
      member.end();
    },
  };
}
