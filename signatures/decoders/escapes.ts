import { countUpTo, FEW_BYTES, type View, ViewBuilder } from './view.ts';

const BACKSLASH = 92;
const PERCENT = 37;
const AMPERSAND = 38;
const HASH = 35;
const SEMICOLON = 59;
const NEWLINE = 10;
/** Text kept around a line with escapes, for the rules that look at what is near. */
const MARGIN = 256;
const NEARBY = 12;

const ESCAPED = new Map(
  Object.entries({ n: '\n', r: '\r', t: '\t', '"': '"', "'": "'", '/': '/', '=': '=' }).map(([letter, meaning]) => [
    code(letter),
    code(meaning),
  ]),
);

const ENTITIES = Object.entries({ 'quot;': '"', 'apos;': "'", 'lt;': '<', 'gt;': '>' });

/** Whether the byte starts an escape, and so may start another once it is decoded. */
function isIntroducer(byte: number | undefined): boolean {
  return byte === BACKSLASH || byte === PERCENT || byte === AMPERSAND;
}

function code(character: string): number {
  return character.charCodeAt(0);
}

/** A buffer's escapes in order. It may hold a million, which would be slow to make as objects. */
class Escapes {
  count = 0;
  holdsIntroducer = false;
  #fields = new Uint32Array(0);

  add(start: number, end: number, byte: number): void {
    const at = 4 * this.count++;
    if (at === this.#fields.length) {
      const grown = new Uint32Array(Math.max(16, 4 * at));
      grown.set(this.#fields);
      this.#fields = grown;
    }
    this.#fields[at] = start;
    this.#fields[at + 1] = end;
    this.#fields[at + 2] = byte;
    this.holdsIntroducer ||= isIntroducer(byte);
  }

  start(index: number): number {
    return this.#fields[4 * index]!;
  }

  end(index: number): number {
    return this.#fields[4 * index + 1]!;
  }

  /** Where the escape's byte lies in the view, once it is written. */
  offset(index: number): number {
    return this.#fields[4 * index + 3]!;
  }

  write(index: number, view: Buffer, offset: number): void {
    view[offset] = this.#fields[4 * index + 2]!;
    this.#fields[4 * index + 3] = offset;
  }
}

/** Undoes percent-encoding, JSON's escapes and XML's entities, however often each was applied, on their lines. */
export function unescapeText(bytes: Buffer): (View & { mayHoldMore: boolean }) | undefined {
  const escapes = findEscapes(bytes);
  if (escapes.count === 0) return undefined;
  const view = new ViewBuilder();

  for (let index = 0; index < escapes.count; ) {
    const firstIndex = index;
    const start = Math.max(0, bytes.lastIndexOf(NEWLINE, escapes.start(index)) - MARGIN);
    let end = 0;
    do {
      const escapeEnd = escapes.end(index++);
      if (escapeEnd + MARGIN > end) end = Math.min(bytes.length, endOfLine(bytes, escapeEnd) + MARGIN);
    } while (index < escapes.count && sharesMargin(bytes, end, escapes.start(index)));

    view.reserve(end - start);
    // One copy and then moves within it: far quicker than a copy for each gap.
    const output = view.bytes;
    const shift = view.length - start;
    bytes.copy(output, view.length, start, end);
    let offset = escapes.start(firstIndex) + shift;
    for (let at = firstIndex; at < index; at++) {
      const gapStart = escapes.end(at) + shift;
      const gapEnd = (at + 1 < index ? escapes.start(at + 1) : end) + shift;
      escapes.write(at, output, offset++);
      if (gapEnd - gapStart > FEW_BYTES) output.copyWithin(offset, gapStart, gapEnd);
      else for (let from = gapStart; from < gapEnd; from++) output[offset + from - gapStart] = output[from]!;
      offset += gapEnd - gapStart;
    }
    view.add({ start: view.length, end: offset, source: { start, end } });
  }

  const offsetOf = (index: number): number => escapes.offset(index);
  const escapesBefore = (offset: number): number => countUpTo(escapes.count, offset - 1, offsetOf);
  const finished = view.finish(
    (segment, offset) => {
      const last = escapesBefore(offset) - 1;
      if (last < 0 || offsetOf(last) < segment.start) return segment.source.start + offset - segment.start;
      return escapes.end(last) + offset - offsetOf(last) - 1;
    },
    // An escape just outside the match can be what hid its boundary, as in `\ntoken`.
    ({ whole }) => escapesBefore(whole.end + 1) > escapesBefore(whole.start - 1),
  );
  return finished && { ...finished, mayHoldMore: escapes.holdsIntroducer };
}

function endOfLine(bytes: Buffer, from: number): number {
  const newline = bytes.indexOf(NEWLINE, from);
  return newline === -1 ? bytes.length : newline;
}

/** Whether the margin before the line at `next` reaches back to `end`. */
function sharesMargin(bytes: Buffer, end: number, next: number): boolean {
  return next <= end + MARGIN || bytes.lastIndexOf(NEWLINE, next) <= end + MARGIN;
}

function findEscapes(bytes: Buffer): Escapes {
  const escapes = new Escapes();
  const nextIntroducer = introducerFinder(bytes);
  for (let start = nextIntroducer(0); start < bytes.length; ) {
    const read = bytes[start] === BACKSLASH ? readBackslash : bytes[start] === PERCENT ? readPercent : readEntity;
    start = nextIntroducer(read(bytes, start, escapes));
  }
  return escapes;
}

/** Gives the next introducer's offset, or the buffer's length. Escapes come in crowds, where `indexOf` would cost more. */
function introducerFinder(bytes: Buffer): (from: number) => number {
  const find = (byte: number, from: number): number => {
    const found = bytes.indexOf(byte, from);
    return found === -1 ? bytes.length : found;
  };
  let [backslash, percent, ampersand] = [-1, -1, -1];
  return (from) => {
    const near = Math.min(from + NEARBY, bytes.length);
    for (let at = from; at < near; at++) if (isIntroducer(bytes[at])) return at;
    if (backslash < near) backslash = find(BACKSLASH, near);
    if (percent < near) percent = find(PERCENT, near);
    if (ampersand < near) ampersand = find(AMPERSAND, near);
    return Math.min(backslash, percent, ampersand);
  };
}

// Each reader adds the escape at `start`, if it is one, and says where to look on from.

function readBackslash(bytes: Buffer, start: number, escapes: Escapes): number {
  let next = start + 1;
  // Escaping again doubles a backslash.
  while (bytes[next] === BACKSLASH) next++;
  const letter = bytes[next] ?? 0;
  const digits = letter === code('u') ? 4 : letter === code('x') ? 2 : 0;
  const byte = digits ? hexAt(bytes, next + 1, digits) : (ESCAPED.get(letter) ?? 0);
  if (isAscii(byte)) escapes.add(start, next + 1 + digits, byte);
  return next;
}

function readPercent(bytes: Buffer, start: number, escapes: Escapes): number {
  let next = start + 1;
  let byte = hexAt(bytes, next, 2);
  // Escaping again turns a percent sign into %25.
  while (byte === PERCENT && hexAt(bytes, next + 2, 2) >= 0) byte = hexAt(bytes, (next += 2), 2);
  if (!isAscii(byte)) return next;
  escapes.add(start, next + 2, byte);
  return next + 2;
}

function readEntity(bytes: Buffer, start: number, escapes: Escapes): number {
  let next = start + 1;
  // Escaping again turns the ampersand into &amp;.
  while (hasTextAt(bytes, next, 'amp;')) next += 'amp;'.length;
  const read = bytes[next] === HASH ? readNumberedEntity : readNamedEntity;
  if (!read(bytes, start, next, escapes) && next > start + 1) escapes.add(start, next, AMPERSAND);
  return next;
}

function readNamedEntity(bytes: Buffer, start: number, nameAt: number, escapes: Escapes): boolean {
  const entity = ENTITIES.find((each) => hasTextAt(bytes, nameAt, each[0]));
  if (entity) escapes.add(start, nameAt + entity[0].length, code(entity[1]));
  return entity !== undefined;
}

function readNumberedEntity(bytes: Buffer, start: number, hashAt: number, escapes: Escapes): boolean {
  const radix = ((bytes[hashAt + 1] ?? 0) | 32) === code('x') ? 16 : 10;
  let at = radix === 16 ? hashAt + 2 : hashAt + 1;
  let byte = 0;
  for (let digit = hexAt(bytes, at, 1); digit >= 0 && digit < radix; digit = hexAt(bytes, ++at, 1)) {
    byte = byte * radix + digit;
  }
  const isEntity = bytes[at] === SEMICOLON && isAscii(byte);
  if (isEntity) escapes.add(start, at + 1, byte);
  return isEntity;
}

function hasTextAt(bytes: Buffer, at: number, text: string): boolean {
  for (let index = 0; index < text.length; index++) if (bytes[at + index] !== text.charCodeAt(index)) return false;
  return true;
}

/** Credentials are ASCII, so other characters stay escaped. */
function isAscii(byte: number): boolean {
  return byte > 0 && byte < 128;
}

function hexAt(bytes: Buffer, at: number, digits: number): number {
  let value = 0;
  for (let index = at; index < at + digits; index++) {
    const byte = bytes[index] ?? 0;
    const lower = byte | 32;
    if (byte >= 48 && byte <= 57) value = value * 16 + byte - 48;
    else if (lower >= 97 && lower <= 102) value = value * 16 + lower - 87;
    else return -1;
  }
  return value;
}
