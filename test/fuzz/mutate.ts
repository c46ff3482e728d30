import fc from 'fast-check';

/** Spread evenly, where fast-check's numbers favour the ends of their range. */
const place = fc.noBias(fc.nat());
const few = (item) => fc.array(item, { minLength: 1, maxLength: 3 });

const ODD_BYTES = [
  '00',
  'ff',
  '80',
  '0000',
  'ffff',
  '00000000',
  'ffffffff',
  'ffffff7f',
  'ff'.repeat(8),
  '00'.repeat(20),
];
const ODD_TEXTS = [
  ...String.raw`" ' \ / // . .. ../ : ; , = # % %2f %00 %zz * ** @ ( ) [ ] { } < > & | - + ${'`'} """`.split(' '),
  ...['', ' ', '\t', '\n', '\r', '\r\n', '\0', '\ufeff', '\u2028', 'é', 'İ', '😀', '\ud800'],
  ...['0', '-1', '1e999', '99999999999', '__proto__', 'constructor', 'toString'],
];

const EDITS = [
  (whole, at, _length, filler) => [whole.slice(0, at), filler, whole.slice(at)],
  (whole, at, _length, filler) => [whole.slice(0, at), filler, whole.slice(at + filler.length)],
  (whole, at, length, filler) => [whole.slice(0, at), filler, whole.slice(at + length)],
  (whole, at, length) => [whole.slice(0, at), whole.slice(at + length)],
  (whole, at, length) => [whole.slice(0, at + length), whole.slice(at)],
  (whole, at, length) => [whole.slice(0, at), whole.slice(at, at + (length % 4)).repeat(2000), whole.slice(at)],
  (whole, at) => [whole.slice(0, at)],
  (whole, _at, _length, filler) => [whole, filler],
];

function edited(samples, fillers) {
  const edit = fc.tuple(fc.constantFrom(...EDITS), place, fc.integer({ min: 1, max: 40 }), fillers);
  return fc
    .tuple(fc.constantFrom(...samples), few(edit))
    .map(([sample, edits]) =>
      edits.reduce((whole, [apply, at, ...rest]) => apply(whole, at % (whole.length + 1), ...rest).join(''), sample),
    );
}

/** One of the samples after a few edits. `words` are those that mean something in their format. */
export function damagedText(samples, words = []) {
  return edited(samples, fc.oneof(fc.constantFrom(...ODD_TEXTS), fc.constantFrom('a', ...words)));
}

export function damagedBytes(samples) {
  const odd = fc.constantFrom(...ODD_BYTES.map((hex) => Buffer.from(hex, 'hex').toString('latin1')));
  const any = fc.nat(255).map((byte) => String.fromCharCode(byte));
  const texts = samples.map((sample) => Buffer.from(sample).toString('latin1'));
  return edited(texts, fc.oneof(odd, any)).map((text) => Buffer.from(text, 'latin1'));
}

/** Also with a header's size or type changed and its checksum made right, which gets the damage past the first check. */
export function damagedTar(samples) {
  const size = fc
    .constantFrom('0', '1', '1000', '77777777777', '-1', '\xff'.repeat(12))
    .map((text) => [124, text.padStart(11, '0')]);
  const type = fc.constantFrom(...'01235679xgLKS'.split('')).map((letter) => [156, letter]);
  const rewritten = fc
    .tuple(fc.constantFrom(...samples), place, few(fc.oneof(size, type)))
    .map(([sample, at, fields]) => {
      const tar = Buffer.from(sample);
      const marks = [...tar.toString('latin1').matchAll(/ustar/g)];
      const header = tar.subarray(marks[at % marks.length].index - 257).subarray(0, 512);
      for (const [offset, text] of [...fields, [148, ' '.repeat(8)]]) header.write(text, offset, 'latin1');
      header.write(
        `${header
          .reduce((sum, byte) => sum + byte, 0)
          .toString(8)
          .padStart(6, '0')}\0`,
        148,
      );
      return tar;
    });
  return fc.oneof(damagedBytes(samples), rewritten);
}

/** As text, since JSON.stringify cannot write them all. */
const ODD_JSON = [
  ...'null true 0 -1 0.5 1e999 9007199254740993 [] {} [null] [[]] [{}]'.split(' '),
  '{"toString":0,"valueOf":0}',
  '{"__proto__":{"length":1}}',
  `${'['.repeat(20_000)}${']'.repeat(20_000)}`,
  JSON.stringify(`${' '.repeat(5000)}x`),
  ...ODD_TEXTS.map((text) => JSON.stringify(text)),
];

function slotsOf(holder) {
  if (typeof holder !== 'object' || holder === null) return [];
  return Object.keys(holder).flatMap((key) => [[holder, key], ...slotsOf(holder[key])]);
}

/** The text of one of the documents, with a few values removed, replaced, repeated or moved. It is always JSON. */
export function damagedJson(documents) {
  const kind = fc.constantFrom('remove', 'replace', 'replace', 'move', 'repeat', 'splice');
  const edit = fc.tuple(kind, place, place, fc.constantFrom(...ODD_JSON), fc.constantFrom(...ODD_TEXTS));
  return fc.tuple(fc.constantFrom(...documents), few(edit)).map(([document, edits]) => {
    const top = [structuredClone(document)];
    const odd = [];
    for (const [how, at, other, json, text] of edits) {
      const slots = slotsOf(top);
      const [holder, key] = slots[at % slots.length];
      const [otherHolder, otherKey] = slots[other % slots.length];
      const value = holder[key];
      if (how === 'remove' && holder !== top) {
        if (Array.isArray(holder)) holder.splice(Number(key), 1);
        else delete holder[key];
      } else if (how === 'move') holder[key] = structuredClone(otherHolder[otherKey]);
      else if (how === 'repeat' && Array.isArray(value)) value.push(...structuredClone(value));
      else if (how === 'splice' && typeof value === 'string') {
        const cut = other % (value.length + 1);
        holder[key] = value.slice(0, cut) + text + value.slice(cut);
      } else holder[key] = `<odd ${odd.push(json) - 1}>`;
    }
    return JSON.stringify(top[0]).replace(/"<odd (\d)>"/g, (_, index) => odd[index]);
  });
}

/** A function that cuts bytes into pieces, as a pipe or a socket might. */
export const cutters = fc.array(fc.integer({ min: 1, max: 700 }), { minLength: 1, maxLength: 4 }).map((lengths) => {
  const cut = (bytes) => {
    const pieces = [];
    for (let at = 0; at < bytes.length; at += pieces.at(-1).length) {
      pieces.push(bytes.subarray(at, at + lengths[pieces.length % lengths.length]));
    }
    return pieces;
  };
  return Object.assign(cut, { lengths });
});
