import type { Hit, Span } from '../confirm.ts';

/** The decoded parts of a buffer, set one after another so that one scan covers them all. */
export interface View {
  bytes: Buffer;
  toSource(offset: number): number;
  /** Where a hit lies in the source. Undefined when decoding had no part in it: the source's own scan judges those. */
  locate(hit: Hit): Hit | undefined;
}

/** Part of a view (`start`, `end`) and the part of the source that it came from. */
export interface Segment extends Span {
  source: Span;
}

const NEWLINE = 10;

export class ViewBuilder<Part extends Segment = Segment> {
  readonly segments: Part[] = [];
  bytes = Buffer.alloc(0);
  length = 0;

  /** Makes room for a segment of at most `size` bytes, to be written at `length`. */
  reserve(size: number): void {
    const needed = this.length + size + 1;
    if (needed <= this.bytes.length) return;
    const grown = Buffer.allocUnsafe(Math.max(needed, this.bytes.length * 2));
    this.bytes.copy(grown, 0, 0, this.length);
    this.bytes = grown;
  }

  add(segment: Part): void {
    this.segments.push(segment);
    this.bytes[segment.end] = NEWLINE;
    this.length = segment.end + 1;
  }

  /** `toSource` maps an offset within a segment, or at its end, to the source. */
  finish(
    toSource: (segment: Part, offset: number) => number,
    owedToDecoding: (hit: Hit, segment: Part) => boolean,
  ): View | undefined {
    const { segments } = this;
    if (!segments.length) return undefined;
    const startOf = (index: number): number => segments[index]!.start;
    const segmentAt = (offset: number): Part => segments[Math.max(0, countUpTo(segments.length, offset, startOf) - 1)]!;
    const map = (offset: number): number => {
      const segment = segmentAt(offset);
      return toSource(segment, Math.min(offset, segment.end));
    };
    return {
      bytes: this.bytes.subarray(0, this.length),
      toSource: map,
      locate(hit) {
        // Neighbours in the view need not be neighbours in the source.
        if (hit.whole.end > segmentAt(hit.whole.start).end + 1) return undefined;
        if (!owedToDecoding(hit, segmentAt(hit.start))) return undefined;
        const whole = { start: map(hit.whole.start), end: map(hit.whole.end) };
        return { rule: hit.rule, value: hit.value, start: map(hit.start), end: map(hit.end), whole };
      },
    };
  }
}

/** How many of `count` items, sorted by `keyAt`, have a key of at most `limit`. */
export function countUpTo(count: number, limit: number, keyAt: (index: number) => number): number {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (keyAt(middle) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Up to this many bytes, a loop is quicker than a call to one of Buffer's methods. */
export const FEW_BYTES = 48;

/** Gives the offset in `target` after the copy. */
export function copyBytes(source: Buffer, start: number, end: number, target: Buffer, offset: number): number {
  if (end - start > FEW_BYTES) return offset + source.copy(target, offset, start, end);
  let to = offset;
  for (let at = start; at < end; at++) target[to++] = source[at]!;
  return to;
}
