import { type View, ViewBuilder } from './view.ts';

const MIN_CHARACTERS = 8;

/**
 * Narrows each run of Latin characters that alternate with zero bytes. That finds UTF-16 of either byte order, with
 * or without a mark, also inside a binary file.
 */
export function narrowUtf16(bytes: Buffer): View | undefined {
  const view = new ViewBuilder();
  const isWide = (at: number): boolean => bytes[at + 1] === 0 && bytes[at] !== 0;

  for (let zero = bytes.indexOf(0); zero !== -1; ) {
    if (zero === 0 || !isWide(zero - 1) || !isWide(zero + 1)) {
      zero = nextZero(bytes, zero + 1);
      continue;
    }
    const start = zero - 1;
    let end = start;
    while (isWide(end)) end += 2;
    // In big-endian text the zero comes first, so the last character has none after it.
    if (start % 2 === 1 && bytes[end]) end += 2;
    const count = (end - start) / 2;
    if (count >= MIN_CHARACTERS) {
      view.reserve(count);
      const { bytes: output, length } = view;
      for (let index = 0; index < count; index++) output[length + index] = bytes[start + 2 * index]!;
      view.add({ start: length, end: length + count, source: { start, end } });
    }
    zero = nextZero(bytes, end);
  }
  return view.finish(
    (segment, offset) => segment.source.start + 2 * (offset - segment.start),
    () => true,
  );
}

/** The next zero that follows another byte. Zeros come in crowds in binaries, where `indexOf` would cost more. */
function nextZero(bytes: Buffer, from: number): number {
  let at = from;
  while (at < bytes.length && bytes[at - 1] === 0 && bytes[at] === 0) at++;
  for (const near = Math.min(at + 16, bytes.length); at < near; at++) {
    if (bytes[at] === 0) return at;
  }
  return bytes.indexOf(0, at);
}
