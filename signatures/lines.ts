/** Counts the line feeds between two offsets. */
export type LineCounter = (bytes: Buffer, start: number, end: number) => number;

/** In UTF-16 a byte of 10 can be half of another character, so the file's start decides how lines are counted. */
export function lineCounterFor(head: Buffer): LineCounter {
  const mark = head.toString('hex', 0, 2);
  const sample = head.subarray(0, 256);
  const zerosAt = (parity: number): number => sample.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const isHighByte = (parity: number): boolean => zerosAt(parity) > sample.length / 4 && zerosAt(1 - parity) === 0;
  if (mark === 'fffe' || isHighByte(1)) return (bytes, start, end) => countWide(bytes, start, end, 0);
  if (mark === 'feff' || isHighByte(0)) return (bytes, start, end) => countWide(bytes, start, end, 1);
  return countNarrow;
}

function countNarrow(bytes: Buffer, start: number, end: number): number {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let count = 0;
  let at = start;
  // The odd bytes come first: V8 drops a long loop's compiled code each time it leads to code that has not yet run.
  for (; (end - at) % 4 > 0; at++) count += Number(bytes[at] === 10);
  // Four bytes at a time, since every byte of a large file passes through here.
  for (; at < end; at += 4) {
    const word = words.getInt32(at, true) ^ 0x0a0a0a0a;
    const zeroBytes = ~(((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) & 0x80808080;
    count += Math.imul(zeroBytes >>> 7, 0x01010101) >>> 24;
  }
  return count;
}

function countWide(bytes: Buffer, start: number, end: number, lowByte: 0 | 1): number {
  let count = 0;
  for (let at = start % 2 === lowByte ? start : start + 1; at < end; at += 2) {
    if (bytes[at] === 10 && bytes[at ^ 1] === 0) count++;
  }
  return count;
}
