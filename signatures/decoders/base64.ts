import { isArchive } from '../archives/formats.ts';
import type { Span } from '../confirm.ts';
import { findRun } from '../leads.ts';
import { copyBytes, FEW_BYTES, type Segment, type View, ViewBuilder } from './view.ts';

const MIN_RUN = 20;
/** Shorter runs are mostly identifiers and hashes, so they are decoded only when they turn out to be text. */
const MIN_BINARY_RUN = 100;
const MIN_WRAPPED_LINE = 60;
/** MIME's width. Tools that wrap use from 60 to this. */
const MAX_SPACED_LINE = 76;
const PROBE_LENGTH = 16;
/** Text kept from before a run, which may be the name of the variable that holds it. */
const LABEL_LENGTH = 120;

const NEWLINE = 10;
const EQUALS = 61;
const NOT_A_DIGIT = 255;
const DIGITS = new Uint8Array(256).fill(NOT_A_DIGIT);
for (const last of ['+/', '-_']) {
  const alphabet = `ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789${last}`;
  for (let digit = 0; digit < 64; digit++) DIGITS[alphabet.charCodeAt(digit)] = digit;
}
const IS_DIGIT = DIGITS.map((digit) => Number(digit !== NOT_A_DIGIT));

interface DecodedRun extends Segment {
  /** The length of the label, which is copied as it is. */
  labelLength: number;
  /** Set for a wrapped run once a hit needs it: the source offset of each digit. */
  digitOffsets?: number[];
  wrapped: boolean;
}

export interface Base64View extends View {
  holdsText: boolean;
  /** Encoded archives, which are the scanner's to open. */
  archives: { start: number; bytes: Buffer }[];
}

/** Decodes the runs of base64 and base64url in a buffer, wrapped or not. */
export function decodeBase64(bytes: Buffer): Base64View | undefined {
  const view = new ViewBuilder<DecodedRun>();
  const archives: Base64View['archives'] = [];
  let holdsText = false;
  let previousEnd = 0;
  let spacedEnd = 0;

  /** Says whether the run was worth decoding. */
  const decode = (start: number, lineEnd: number, end: number): boolean => {
    const textStart = alignAsText(bytes, start, lineEnd);
    if (textStart === -1 && end - start < MIN_BINARY_RUN) return false;
    holdsText ||= textStart !== -1;
    const source = { start: textStart === -1 ? start : textStart, end };
    const labelStart = startOfLabel(bytes, Math.max(previousEnd, start - LABEL_LENGTH), start);
    view.reserve(end - labelStart);
    const decodedAt = copyBytes(bytes, labelStart, start, view.bytes, view.length);
    const decodedEnd = writeDecoded(bytes, source, view.bytes, decodedAt);
    const decoded = view.bytes.subarray(decodedAt, decodedEnd);
    if (isArchive(decoded)) archives.push({ start, bytes: decoded });
    view.add({ start: view.length, end: decodedEnd, source, labelLength: start - labelStart, wrapped: end > lineEnd });
    return true;
  };

  for (let start = nextRun(bytes, 0); start !== -1; ) {
    const lineEnd = endOfDigits(bytes, start + MIN_RUN);
    // Spaces also stand between values, so what they join is decoded both whole and piece by piece.
    const spaced = lineEnd >= spacedEnd ? endOfSpacing(bytes, start, lineEnd) : lineEnd;
    if (spaced > lineEnd && decode(start, lineEnd, spaced)) spacedEnd = spaced;
    const end = endOfWrapping(bytes, start, lineEnd);
    if (decode(start, lineEnd, end)) previousEnd = end;
    start = nextRun(bytes, end);
  }

  const finished = view.finish(
    (run, offset) => sourceOffset(bytes, run, offset),
    (hit, run) => hit.start >= run.start + run.labelLength,
  );
  return finished && { ...finished, holdsText, archives };
}

function nextRun(bytes: Buffer, from: number): number {
  return findRun(bytes, IS_DIGIT, MIN_RUN, from, bytes.length);
}

/** Gives the offset in `output` after the decoded bytes. */
function writeDecoded(bytes: Buffer, { start, end }: Span, output: Buffer, offset: number): number {
  if (end - start > FEW_BYTES) return offset + output.write(bytes.toString('latin1', start, end), offset, 'base64');
  let [to, bits, count] = [offset, 0, 0];
  for (let at = start; at < end; at++) {
    bits = (bits << 6) | DIGITS[bytes[at]!]!;
    count += 6;
    if (count >= 8) output[to++] = bits >> (count -= 8);
  }
  return to;
}

function endOfDigits(bytes: Buffer, from: number): number {
  let end = from;
  while (end < bytes.length && DIGITS[bytes[end]!] !== NOT_A_DIGIT) end++;
  return end;
}

/** Follows a long line onto the lines after it for as long as they hold nothing but base64. */
function endOfWrapping(bytes: Buffer, start: number, lineEnd: number): number {
  let end = lineEnd;
  for (let lineStart = start; end - lineStart >= MIN_WRAPPED_LINE; ) {
    let next = bytes[end] === 13 ? end + 1 : end;
    if (bytes[next++] !== NEWLINE) break;
    while (bytes[next] === 32 || bytes[next] === 9) next++;
    const nextEnd = endOfDigits(bytes, next);
    let padded = nextEnd;
    while (bytes[padded] === EQUALS) padded++;
    const endsThere = '\r\n"\'`<'.includes(String.fromCharCode(bytes[padded] ?? NEWLINE));
    if (nextEnd === next || !endsThere || (padded > nextEnd && (padded - next) % 4 !== 0)) break;
    lineStart = next;
    end = nextEnd;
  }
  return end;
}

/** Follows lines of one width whose breaks have become spaces, as in a folded scalar or a key pasted on one line. */
function endOfSpacing(bytes: Buffer, start: number, lineEnd: number): number {
  const width = lineEnd - start;
  let end = lineEnd;
  if (width < MIN_WRAPPED_LINE || width > MAX_SPACED_LINE) return end;
  for (let lineStart = start; end - lineStart === width; ) {
    let next = end;
    while (bytes[next] === 32 || bytes[next] === 9) next++;
    const nextEnd = endOfDigits(bytes, next);
    if (nextEnd === next || nextEnd - next > width) break;
    lineStart = next;
    end = nextEnd;
  }
  return end;
}

/**
 * Where to start decoding for the run to give text, or -1. A run may begin with characters that only look like
 * base64, such as a URL's path, so its middle is tried at all four alignments.
 */
function alignAsText(bytes: Buffer, start: number, end: number): number {
  if (decodesToText(bytes, start)) return start;
  const middle = start + ((end - start - PROBE_LENGTH - 3) >> 1);
  for (let probe = middle; probe < middle + 4; probe++) {
    if (decodesToText(bytes, probe)) return start + ((probe - start) % 4);
  }
  return -1;
}

function decodesToText(bytes: Buffer, from: number): boolean {
  for (let at = from; at < from + PROBE_LENGTH; at += 4) {
    const group =
      (DIGITS[bytes[at]!]! << 18) |
      (DIGITS[bytes[at + 1]!]! << 12) |
      (DIGITS[bytes[at + 2]!]! << 6) |
      DIGITS[bytes[at + 3]!]!;
    if (!isText(group >> 16) || !isText((group >> 8) & 255) || !isText(group & 255)) return false;
  }
  return true;
}

function isText(byte: number): boolean {
  return (byte >= 32 && byte < 127) || byte === NEWLINE || byte === 13 || byte === 9;
}

function startOfLabel(bytes: Buffer, limit: number, runStart: number): number {
  let start = runStart;
  while (start > limit && bytes[start - 1] !== NEWLINE) start--;
  return start;
}

function sourceOffset(bytes: Buffer, run: DecodedRun, offset: number): number {
  const { start, end } = run.source;
  const decoded = offset - run.start - run.labelLength;
  if (decoded < 0) return Math.max(0, start + decoded);
  const digit = Math.floor((decoded * 4) / 3);
  if (!run.wrapped) return start + digit;
  if (!run.digitOffsets) {
    run.digitOffsets = [];
    for (let at = start; at < end; at++) if (DIGITS[bytes[at]!] !== NOT_A_DIGIT) run.digitOffsets.push(at);
  }
  return run.digitOffsets[digit] ?? end;
}
