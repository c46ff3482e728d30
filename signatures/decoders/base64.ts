import { isArchive } from '../archives/formats.ts';
import { type Segment, type View, ViewBuilder } from './view.ts';

const MIN_RUN = 20;
/** Shorter runs are mostly identifiers and hashes, so they are decoded only when they turn out to be text. */
const MIN_BINARY_RUN = 100;
const MIN_WRAPPED_LINE = 60;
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

/** Decodes the runs of base64 and base64url in a buffer, wrapped over lines or not. */
export function decodeBase64(bytes: Buffer): Base64View | undefined {
  const view = new ViewBuilder<DecodedRun>();
  const archives: Base64View['archives'] = [];
  let holdsText = false;
  let previousEnd = 0;

  for (let start = nextRun(bytes, 0); start !== -1; ) {
    const lineEnd = endOfDigits(bytes, start + MIN_RUN);
    const end = endOfWrapping(bytes, start, lineEnd);
    const textStart = alignAsText(bytes, start, lineEnd);
    if (textStart !== -1 || end - start >= MIN_BINARY_RUN) {
      holdsText ||= textStart !== -1;
      const from = textStart === -1 ? start : textStart;
      const labelStart = startOfLabel(bytes, Math.max(previousEnd, start - LABEL_LENGTH), start);
      view.reserve(end - labelStart);
      const labelLength = bytes.copy(view.bytes, view.length, labelStart, start);
      const decodedAt = view.length + labelLength;
      const decodedEnd = decodedAt + view.bytes.write(bytes.toString('latin1', from, end), decodedAt, 'base64');
      const decoded = view.bytes.subarray(decodedAt, decodedEnd);
      if (isArchive(decoded)) archives.push({ start, bytes: decoded });
      view.add({
        start: view.length,
        end: decodedEnd,
        source: { start: from, end },
        labelLength,
        wrapped: end > lineEnd,
      });
      previousEnd = end;
    }
    start = nextRun(bytes, end);
  }

  const finished = view.finish(
    (run, offset) => sourceOffset(bytes, run, offset),
    (hit, run) => hit.start >= run.start + run.labelLength,
  );
  return finished && { ...finished, holdsText, archives };
}

/** Looks backwards from where a run would have to reach, and so skips most of ordinary text. */
function nextRun(bytes: Buffer, from: number): number {
  let start = from;
  let checkedEnd = from;
  while (start + MIN_RUN <= bytes.length) {
    let at = start + MIN_RUN - 1;
    while (at >= checkedEnd && DIGITS[bytes[at]!] !== NOT_A_DIGIT) at--;
    if (at < checkedEnd) return start;
    checkedEnd = start + MIN_RUN;
    start = at + 1;
  }
  return -1;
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
