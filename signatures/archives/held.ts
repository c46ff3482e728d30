// Some formats are read out of order, so a file in one is held whole: in memory, or if it is large, on disk.
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import type { Sink } from './formats.ts';

const IN_MEMORY_BYTES = 32 * 1024 * 1024;

export interface Held {
  size: number;
  /** The bytes, or a descriptor of them. */
  source: Buffer | number;
}

/** Fewer bytes at the file's end. */
export function bytesAt({ size, source }: Held, start: number, length: number): Buffer {
  if (start < 0 || start > size) throw new RangeError('it lies outside the file');
  if (typeof source !== 'number') return source.subarray(start, start + length);
  const bytes = Buffer.allocUnsafe(Math.min(length, size - start));
  return bytes.subarray(0, readSync(source, bytes, 0, bytes.length, start));
}

/** It may hold a credential. A file without a name goes with its process, however that ends. */
function namelessFile(): number {
  const name = `forgeward-${process.getBuiltinModule('node:crypto').randomUUID()}`;
  const path = `${process.getBuiltinModule('node:os').tmpdir()}/${name}`;
  const file = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return file;
}

export function holding(read: (held: Held) => void): Sink {
  const pieces: Buffer[] = [];
  let size = 0;
  let file: number | undefined;
  return {
    write(piece) {
      pieces.push(piece);
      size += piece.length;
      if (size <= IN_MEMORY_BYTES) return;
      file ??= namelessFile();
      for (const waiting of pieces.splice(0)) writeFileSync(file, waiting);
    },
    end() {
      try {
        read({ size, source: file ?? (pieces.length === 1 ? pieces.pop()! : Buffer.concat(pieces.splice(0))) });
      } finally {
        if (file !== undefined) closeSync(file);
      }
    },
  };
}
