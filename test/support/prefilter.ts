import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { openRuleSet } from '../../hooks/policy/rules.ts';
import { expandExample, seededRandom } from '../../signatures/examples.ts';
import { BUILT_PACK_FOLDER, builtInScanner } from '../../signatures/index.ts';
import { readPin } from '../../signatures/pack-files.ts';
import { RULES } from '../../signatures/rules/index.ts';
import { needing } from './programs.ts';

/** `prefilter` and `scanner` are as the hook has them. `plain` is a scanner that knows nothing of shapes. */
export async function needingPrefilter(ava) {
  const { prefilter, scanner } = openRuleSet(BUILT_PACK_FOLDER, readPin(BUILT_PACK_FOLDER), undefined);
  const { test } = await needing(ava, () => {
    if (!prefilter) throw new Error('this build has no Vectorscan');
  });
  return { test, prefilter, scanner, plain: builtInScanner() };
}

export const holdsAnything = ({ matches, notices }) => matches.length + notices.length > 0;

/** Seeded choices. */
export function dice(seed) {
  const random = seededRandom(seed);
  const below = (limit) => Math.floor(random() * limit);
  return { below, pick: (choices) => choices[below(choices.length)] };
}

export const MATCHING_EXAMPLES = RULES.flatMap(({ examples }) => examples.matches);

// Text holds a byte in each character.
export const bytesOf = (text) => Buffer.from(text, 'latin1');
const textOf = (bytes) => Buffer.from(bytes).toString('latin1');
const base64 = (text) => bytesOf(text).toString('base64');
const eachThird = (escape) => (text) =>
  text.replace(/(..)([!-~])/gs, (_, two, one) => two + escape(one.charCodeAt(0).toString(16)));

export const ENCODINGS = {
  plain: (text) => text,
  base64: (text) => `data: ${base64(text)}`,
  base64url: (text) => `/path/${bytesOf(text).toString('base64url')}`,
  wrapped: (text) => base64(text).replace(/.{64}/g, '$&\r\n  '),
  spaced: (text) => base64(text).replace(/.{76}/g, '$& '),
  json: (text) => JSON.stringify(text),
  unicode: eachThird((hex) => `\\u00${hex}`),
  percent: eachThird((hex) => `%${hex}`),
  entities: eachThird((hex) => `&#x${hex};`),
  utf16: (text) => textOf(Buffer.from(text, 'utf16le')),
  utf16be: (text) => textOf(Buffer.from(`\ufeff${text}`, 'utf16le').swap16()),
  gzip: (text) => textOf(gzipSync(bytesOf(text))),
  zip: (text) => textOf(zipSync({ 'member.txt': bytesOf(text) }, { mtime: 1e12 })),
};

/** An example of a rule under that many encodings. */
export function encodedExample({ below, pick }, layers, template = pick(MATCHING_EXAMPLES)) {
  let text = textOf(Buffer.from(expandExample(template, below(1e9))));
  for (let layer = 0; layer < layers; layer++) text = pick(Object.values(ENCODINGS))(text);
  return text;
}
