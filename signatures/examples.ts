import { SAMPLE_KEYS } from './sample-keys.ts';

type Random = () => number;

const ALPHABETS: Record<string, string> = {
  alnum: 'A-Za-z0-9',
  letters: 'A-Za-z',
  lower: 'a-z',
  upper: 'A-Z',
  digits: '0-9',
  loweralnum: 'a-z0-9',
  upperalnum: 'A-Z0-9',
  hex: '0-9a-f',
  upperhex: '0-9A-F',
  base32: 'A-Z2-7',
  lowerbase32: 'a-z2-7',
  base64: 'A-Za-z0-9+/',
  base64url: 'A-Za-z0-9_-',
};

const TRANSFORMS: Record<string, (text: string) => string> = {
  base64: (text) => Buffer.from(text).toString('base64'),
  base64url: (text) => Buffer.from(text).toString('base64url'),
  percent: encodeURIComponent,
  json: (text) => JSON.stringify(text).slice(1, -1),
  text: (text) => text,
};

const RANDOM_RUN = /\{\{(\w+|\[[^\]]+\]):(\d+)\}\}|\{\{uuid\}\}|\{\{key:([a-z][\w-]*)\}\}/g;
const INNERMOST_TRANSFORM = /\{\{(\w+)\(((?:(?!\{\{\w+\()[\s\S])*?)\)\}\}/g;

/** Numbers in [0, 1) that depend only on the seed (Mulberry32). Not for real credentials. */
export function seededRandom(seed: number): Random {
  let state = seed >>> 0;
  return () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/**
 * Turns a template into sample text, the same for the same seed, so that no credential is ever written down.
 *
 * - `{{alnum:36}}`: random characters from a named alphabet, or from a class such as `{{[a-f2-7]:36}}`;
 * - `{{uuid}}`;
 * - `{{key:rsa}}`: a working private key (the kinds are in `sample-keys.ts`);
 * - `{{base64(user:{{alnum:12}})}}`: the inner template, encoded. Also `base64url`, `percent`, `json`, and `text`,
 *   which changes nothing and serves to break up a fixed value.
 *
 * Other text in braces, such as `{{ .Values.token }}`, is left as it is.
 */
export function expandExample(template: string, seed = 1): string {
  const random = seededRandom(seed);
  let text = template.replace(RANDOM_RUN, (_whole, alphabet?: string, length?: string, keyKind?: string) => {
    if (alphabet !== undefined) return randomText(charactersOf(alphabet), Number(length), random);
    return keyKind === undefined ? randomUuid(random) : sampleKey(keyKind, random);
  });
  for (let previous = ''; previous !== text; ) {
    previous = text;
    text = text.replace(INNERMOST_TRANSFORM, (_whole, name: string, inner: string) =>
      lookUp(TRANSFORMS, name, 'encoding')(inner),
    );
  }
  return text;
}

function lookUp<T>(table: Record<string, T>, name: string, what: string): T {
  const entry = Object.hasOwn(table, name) ? table[name] : undefined;
  if (entry === undefined) {
    throw new Error(`Unknown ${what} "${name}" in an example; use one of ${Object.keys(table).join(', ')}`);
  }
  return entry;
}

function charactersOf(alphabet: string): string {
  const ranges = alphabet.startsWith('[') ? alphabet.slice(1, -1) : lookUp(ALPHABETS, alphabet, 'alphabet');
  return ranges.replace(/(.)-(.)/g, (range, first: string, last: string) => {
    const count = last.charCodeAt(0) - first.charCodeAt(0) + 1;
    if (count < 1) throw new Error(`The range "${range}" in an example runs backwards`);
    return Array.from({ length: count }, (_, index) => String.fromCharCode(first.charCodeAt(0) + index)).join('');
  });
}

function randomText(characters: string, length: number, random: Random): string {
  return Array.from({ length }, () => characters.charAt(Math.floor(random() * characters.length))).join('');
}

function randomUuid(random: Random): string {
  const hex = (length: number): string => randomText('0123456789abcdef', length, random);
  return `${hex(8)}-${hex(4)}-4${hex(3)}-${randomText('89ab', 1, random)}${hex(3)}-${hex(12)}`;
}

function sampleKey(kind: string, random: Random): string {
  const randomBytes = (length: number): Buffer => Buffer.from(Array.from({ length }, () => Math.floor(random() * 256)));
  return lookUp(SAMPLE_KEYS, kind, 'kind of key')(randomBytes);
}
