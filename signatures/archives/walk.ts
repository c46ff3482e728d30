import { LIMITS, type NoticeReason } from '../limits.ts';
import { type ArchiveFormat, formatOf, type Sink, sniffLength } from './formats.ts';
import { readerOf } from './readers.ts';

/** A file, or a member of an archive in it. */
export interface Part {
  /** A compressed stream has that of its file, and the file itself an empty one. */
  name: string;
  /** Set if it is an archive. */
  format: ArchiveFormat | undefined;
  /** The archives around it, outermost first. A zip of a rare method counts as `7z`. */
  within: ArchiveFormat[];
}

export interface PartVisitor {
  /** Gives where its bytes should go, if they are wanted. */
  take(part: Part): Sink | undefined;
  opens(part: Part): boolean;
  notice(reason: NoticeReason): void;
}

/** Calls `open` once enough has come to tell the format. */
export function sniffing(open: (format: ArchiveFormat | undefined) => Sink[]): Sink {
  let head: Buffer = Buffer.alloc(0);
  let sinks: Sink[] | undefined;
  const begin = (): Sink[] => {
    sinks = open(formatOf(head));
    for (const sink of sinks) sink.write(head);
    return sinks;
  };
  return {
    write(piece) {
      if (sinks) return sinks.forEach((sink) => sink.write(piece));
      head = head.length ? Buffer.concat([head, piece]) : piece;
      if (head.length >= sniffLength(head)) begin();
    },
    end: () => (sinks ?? begin()).forEach((sink) => sink.end()),
  };
}

/** Takes a file's bytes and shows its parts to the visitor, under the scanner's limits. */
export function walkParts(visitor: PartVisitor): Sink {
  let allowance: number = LIMITS.expandedBytes;
  const mayExpand = (bytes: number): boolean => {
    if ((allowance -= bytes) < 0) visitor.notice('too-large');
    return allowance >= 0;
  };

  function reader({ name, format, within }: Part): Sink | undefined {
    if (format === 'unsupported' || within.length >= LIMITS.archiveDepth) {
      visitor.notice(format === 'unsupported' ? format : 'too-deep');
      return undefined;
    }
    let around = format!;
    const member = (inner = name): Sink => partNamed(inner, [...within, around]);
    return readerOf(format!, {
      member,
      mayExpand,
      onRareMethod: () => (around = '7z'),
      notice: (reason) => visitor.notice(reason),
    });
  }
  const partNamed = (name: string, within: ArchiveFormat[]): Sink =>
    sniffing((format) => {
      const part = { name, format, within };
      return [visitor.take(part), format && visitor.opens(part) ? reader(part) : undefined].filter((sink) => !!sink);
    });

  const whole = partNamed('', []);
  return {
    write(piece) {
      if (allowance >= 0) allowance += piece.length * LIMITS.expansionRatio;
      whole.write(piece);
    },
    end: () => whole.end(),
  };
}
