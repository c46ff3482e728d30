// What the scanner reads in a pushed file, and the operator's rules for it.
import assert from 'node:assert/strict';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { stringify } from 'yaml';
import { builtInRules } from '../../hooks/policy/operator-rules.ts';
import { portableEngine } from '../../signatures/engines/portable.ts';
import { builtInScanner } from '../../signatures/index.ts';
import { checkRuleFile } from '../../signatures/rule-file/check.ts';
import { Scanner } from '../../signatures/scanner.ts';
import { filler, sampleToken } from '../support/samples.ts';
import { fuzz, REFUSED } from './harness.ts';
import { cutters, damagedBytes, damagedJson, damagedText } from './mutate.ts';
import { tarOf } from './samples.ts';

const scanner = builtInScanner();
const token = sampleToken();
const text = Buffer.from(`${filler(8)}token: ${token}\n`);
const zip = (files, level = 6) => Buffer.from(zipSync(files, { level, mtime: '2020-01-01T12:00:00' }));
const holdsToken = ({ matches }) => matches.some(({ value }) => value === token);

function scanInPieces(bytes, cut) {
  const file = scanner.open(bytes.length);
  for (const piece of cut(bytes)) file.write(piece);
  file.end();
  return file.result();
}

const ARCHIVES = {
  gzip: [gzipSync(text), Buffer.concat([gzipSync(text, { level: 0 }), gzipSync(''), gzipSync(filler(3))])],
  zip: [zip({ 'a.txt': text, 'b.txt': Buffer.from(filler(3)) }), zip({ 'inner.jar': zip({ a: text }) }, 0)],
  tar: [
    await tarOf([
      { name: 'folder', type: 'directory' },
      { name: `folder/${'é'.repeat(80)}.gz`, content: gzipSync(text) },
      { name: 'readme', content: filler(3) },
    ]),
  ],
};

/** Damage to these bytes makes it a file of another kind. */
const MARKS = { gzip: [0, 3], zip: [0, 4], tar: [257, 263] };

for (const [format, samples] of Object.entries(ARCHIVES)) {
  const isOfFormat = (bytes) => bytes.subarray(...MARKS[format]).equals(samples[0].subarray(...MARKS[format]));
  // A tar has no checksum of its content, and may end after any member.
  const lacksTheMember = (bytes) => format === 'tar' && !bytes.includes(gzipSync(text).subarray(0, 3));

  fuzz(
    `a damaged ${format} gives its credential or a notice, however it arrives`,
    fc.tuple(damagedBytes(samples), cutters),
    ([bytes, cut]) => {
      const whole = scanner.scan(bytes);
      const inPieces = scanInPieces(bytes, cut);
      assert.equal(inPieces.notices.length > 0, whole.notices.length > 0);
      if (whole.notices.length) return REFUSED;
      assert.deepEqual(inPieces, whole);
      if (isOfFormat(bytes) && !lacksTheMember(bytes)) assert.ok(holdsToken(whole), 'it passes for clean');
    },
  );
}

fuzz('a gzip file that zlib reads has no notice', damagedBytes(ARCHIVES.gzip), (bytes) => {
  let plain;
  try {
    plain = gunzipSync(bytes, { info: true });
  } catch {
    return REFUSED;
  }
  // zlib passes over whatever follows a zero, and we only over zeros.
  if (bytes.subarray(plain.engine.bytesWritten).some(Boolean)) return REFUSED;
  assert.deepEqual(scanner.scan(bytes).notices, []);
});

const ARCHIVERS = [
  (bytes) => gzipSync(bytes),
  (bytes) => Buffer.concat([gzipSync(bytes), Buffer.alloc(700)]),
  (bytes) => zip({ member: bytes }),
  (bytes) => zip({ member: bytes }, 0),
  (bytes) => tarOf([{ name: 'member', content: bytes }]),
];
const everyByte = (write) => (bytes) => Buffer.from([...bytes].map(write).join(''));
const hex = (byte) => byte.toString(16).padStart(2, '0');
const ENCODERS = [
  (bytes) => bytes,
  (bytes) => Buffer.from(bytes.toString('base64')),
  (bytes) => Buffer.from(bytes.toString('base64').replace(/.{76}/g, '$&\r\n')),
  (bytes) => Buffer.from(bytes.toString('base64url')),
  (bytes) => Buffer.from(bytes.toString('latin1'), 'utf16le'),
  (bytes) => Buffer.from(bytes.toString('latin1'), 'utf16le').swap16(),
  (bytes) => Buffer.from(encodeURIComponent(bytes.toString())),
  (bytes) => Buffer.from(JSON.stringify(bytes.toString())),
  everyByte((byte) => `%${hex(byte)}`),
  everyByte((byte) => `\\u00${hex(byte)}`),
  everyByte((byte) => `&#${byte};`),
];
const encoded = ENCODERS.map((encode) => encode(Buffer.from(filler(4))));

fuzz(
  'an encoded credential is found between damaged encodings, inside any archives',
  fc.tuple(
    damagedBytes(encoded),
    fc.constantFrom(...ENCODERS),
    fc.array(fc.constantFrom(...ARCHIVERS), { maxLength: 3 }),
    cutters,
  ),
  async ([noise, encode, archivers, cut]) => {
    const gap = Buffer.from('\n\n -- \n\n');
    let bytes = Buffer.concat([gap, noise, gap, encode(text), gap, noise]);
    for (const archive of archivers) bytes = await archive(bytes);
    const result = scanInPieces(bytes, cut);
    assert.ok(holdsToken(result));
    assert.deepEqual(result.notices, []);
  },
);

const builtIn = { rules: builtInRules(), engines: scanner.engines, fixedIds: [] };
const rule = {
  id: 'acme',
  pattern: String.raw`\bacme_[a-z0-9]{24}\b`,
  near: 'key|token',
  examples: { matches: ['key acme_{{hex:24}}'], ignores: 'acme_' },
};
const ruleFile = { version: 1, actions: { acme: 'warn' }, rules: [rule] };
const withRule = (fields) => JSON.stringify({ rules: [{ ...rule, ...fields }] });
const REGEXP_WORDS = [
  '(?:){9999}',
  '(a|a){1,40}',
  '(?=a)',
  '(?<!b)',
  '\\1',
  '{0}',
  '{2,}',
  '{99999999}',
  '[^]',
  '(?<value>a)',
];
/** How the runtime words its own errors, which tell an operator nothing. */
const RUNTIME_ERROR =
  /Cannot read prop|is not a function|is not iterable|call stack|Invalid (array|string|count|typed)/;

fuzz(
  'a rules file is compiled, or its faults are named',
  fc.oneof(
    damagedJson([ruleFile]),
    damagedText([stringify(ruleFile)], ['&a ', '*a', '<<: ', '!!binary ', '? ', '---\n']),
    damagedText([rule.pattern], REGEXP_WORDS).map((pattern) => withRule({ pattern: pattern.slice(0, 300) })),
    damagedText([rule.near], REGEXP_WORDS).map((near) => withRule({ near })),
    damagedText(rule.examples.matches, ['{{', '}}', '999']).map((matches) => withRule({ examples: { matches } })),
  ),
  (written) => {
    const { faults, pack } = checkRuleFile(written, builtIn);
    if (!faults)
      return assert.doesNotThrow(() => new Scanner([portableEngine(JSON.parse(JSON.stringify(pack)))]).scan(text));
    assert.ok(faults.length > 0);
    for (const fault of faults) assert.doesNotMatch(fault, RUNTIME_ERROR);
    return REFUSED;
  },
  80,
);
