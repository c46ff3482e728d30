import { countUpTo, type View, ViewBuilder } from './view.ts';

const BACKSLASH = 92;
const PERCENT = 37;
const AMPERSAND = 38;
const HASH = 35;
const SEMICOLON = 59;
const NEWLINE = 10;
/** Text kept around a line with escapes, for the rules that look at what is near. */
const MARGIN = 256;

const ESCAPED = new Map(
  Object.entries({ n: '\n', r: '\r', t: '\t', '"': '"', "'": "'", '/': '/', '=': '=' }).map(([letter, meaning]) => [
    code(letter),
    code(meaning),
  ]),
);

const ENTITIES = Object.entries({ 'quot;': '"', 'apos;': "'", 'lt;': '<', 'gt;': '>' });
/** What starts an escape, and so may start another once it is decoded. */
const INTRODUCERS = [BACKSLASH, PERCENT, AMPERSAND];

function code(character: string): number {
  return character.charCodeAt(0);
}

interface Escape {
  start: number;
  end: number;
  byte: number;
  /** Where the byte lies in the view. */
  offset: number;
}

/** Undoes percent-encoding, JSON's escapes and XML's entities, however often each was applied, on their lines. */
export function unescapeText(bytes: Buffer): (View & { mayHoldMore: boolean }) | undefined {
  const escapes = findEscapes(bytes);
  const view = new ViewBuilder();

  for (let index = 0; index < escapes.length; ) {
    const firstIndex = index;
    const start = Math.max(0, bytes.lastIndexOf(NEWLINE, escapes[index]!.start) - MARGIN);
    let end = 0;
    do {
      const escape = escapes[index++]!;
      if (escape.end + MARGIN > end) end = Math.min(bytes.length, endOfLine(bytes, escape.end) + MARGIN);
    } while (index < escapes.length && sharesMargin(bytes, end, escapes[index]!.start));

    view.reserve(end - start);
    // One copy and then moves within it: far quicker than a copy for each gap.
    const output = view.bytes;
    const shift = view.length - start;
    bytes.copy(output, view.length, start, end);
    let offset = escapes[firstIndex]!.start + shift;
    for (let at = firstIndex; at < index; at++) {
      const escape = escapes[at]!;
      const gapEnd = at + 1 < index ? escapes[at + 1]!.start : end;
      escape.offset = offset;
      output[offset++] = escape.byte;
      if (gapEnd > escape.end) output.copyWithin(offset, escape.end + shift, gapEnd + shift);
      offset += gapEnd - escape.end;
    }
    view.add({ start: view.length, end: offset, source: { start, end } });
  }

  const escapesBefore = (offset: number): number => countUpTo(escapes, offset - 1, (escape) => escape.offset);
  const finished = view.finish(
    (segment, offset) => {
      const escape = escapes[escapesBefore(offset) - 1];
      if (!escape || escape.offset < segment.start) return segment.source.start + offset - segment.start;
      return escape.end + offset - escape.offset - 1;
    },
    // An escape just outside the match can be what hid its boundary, as in `\ntoken`.
    ({ whole }) => escapesBefore(whole.end + 1) > escapesBefore(whole.start - 1),
  );
  return finished && { ...finished, mayHoldMore: escapes.some(({ byte }) => INTRODUCERS.includes(byte)) };
}

function endOfLine(bytes: Buffer, from: number): number {
  const newline = bytes.indexOf(NEWLINE, from);
  return newline === -1 ? bytes.length : newline;
}

/** Whether the margin before the line at `next` reaches back to `end`. */
function sharesMargin(bytes: Buffer, end: number, next: number): boolean {
  return next <= end + MARGIN || bytes.lastIndexOf(NEWLINE, next) <= end + MARGIN;
}

function findEscapes(bytes: Buffer): Escape[] {
  const escapes: Escape[] = [];
  let backslash = bytes.indexOf(BACKSLASH);
  let percent = bytes.indexOf(PERCENT);
  while (backslash !== -1 || percent !== -1) {
    const isBackslash = percent === -1 || (backslash !== -1 && backslash < percent);
    const start = isBackslash ? backslash : percent;
    let next = start + 1;
    // Escaping again doubles a backslash, and turns a percent sign into %25.
    if (isBackslash) while (bytes[next] === BACKSLASH) next++;
    else while (hexAt(bytes, next, 2) === PERCENT && hexAt(bytes, next + 2, 2) >= 0) next += 2;

    const escape = isBackslash ? backslashEscape(bytes, start, next) : hexEscape(bytes, start, next, 2);
    if (escape) escapes.push(escape);
    if (isBackslash) backslash = bytes.indexOf(BACKSLASH, next);
    else percent = bytes.indexOf(PERCENT, next);
  }
  const entities = findEntities(bytes);
  return entities.length ? escapes.concat(entities).sort((a, b) => a.start - b.start) : escapes;
}

function findEntities(bytes: Buffer): Escape[] {
  const entities: Escape[] = [];
  for (let start = bytes.indexOf(AMPERSAND); start !== -1; start = bytes.indexOf(AMPERSAND, start + 1)) {
    let next = start + 1;
    // Escaping again turns the ampersand into &amp;.
    while (hasTextAt(bytes, next, 'amp;')) next += 'amp;'.length;
    const entity = bytes[next] === HASH ? numberedEntity(bytes, start, next + 1) : namedEntity(bytes, start, next);
    if (entity) entities.push(entity);
    else if (next > start + 1) entities.push({ start, end: next, byte: AMPERSAND, offset: 0 });
  }
  return entities;
}

function namedEntity(bytes: Buffer, start: number, nameAt: number): Escape | undefined {
  const entity = ENTITIES.find(([name]) => hasTextAt(bytes, nameAt, name));
  return entity && { start, end: nameAt + entity[0].length, byte: code(entity[1]), offset: 0 };
}

function numberedEntity(bytes: Buffer, start: number, numberAt: number): Escape | undefined {
  const radix = ((bytes[numberAt] ?? 0) | 32) === code('x') ? 16 : 10;
  let at = radix === 16 ? numberAt + 1 : numberAt;
  let byte = 0;
  for (let digit = hexAt(bytes, at, 1); digit >= 0 && digit < radix; digit = hexAt(bytes, ++at, 1)) {
    byte = byte * radix + digit;
  }
  return bytes[at] === SEMICOLON && byte > 0 && byte < 128 ? { start, end: at + 1, byte, offset: 0 } : undefined;
}

function hasTextAt(bytes: Buffer, at: number, text: string): boolean {
  for (let index = 0; index < text.length; index++) if (bytes[at + index] !== text.charCodeAt(index)) return false;
  return true;
}

function backslashEscape(bytes: Buffer, start: number, letterAt: number): Escape | undefined {
  const letter = bytes[letterAt] ?? 0;
  if (letter === code('u')) return hexEscape(bytes, start, letterAt + 1, 4);
  if (letter === code('x')) return hexEscape(bytes, start, letterAt + 1, 2);
  const byte = ESCAPED.get(letter);
  return byte === undefined ? undefined : { start, end: letterAt + 1, byte, offset: 0 };
}

/** Credentials are ASCII, so other characters stay escaped. */
function hexEscape(bytes: Buffer, start: number, digitsAt: number, digits: number): Escape | undefined {
  const byte = hexAt(bytes, digitsAt, digits);
  return byte > 0 && byte < 128 ? { start, end: digitsAt + digits, byte, offset: 0 } : undefined;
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
