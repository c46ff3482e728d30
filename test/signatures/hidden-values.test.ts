import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import fc from 'fast-check';
import { expandExample } from '../../signatures/examples.ts';
import { builtInScanner } from '../../signatures/index.ts';
import { WINDOW_BYTES } from '../../signatures/windows.ts';
import { filler, sampleToken, TOKEN_RULE } from '../support/samples.ts';

const scanner = builtInScanner();
const base64 = (content) => Buffer.from(content).toString('base64');
const found = (content) =>
  scanner.scan(Buffer.from(content)).matches.map(({ rule, line, value }) => [rule.id, line, value]);
const hex = (text, prefix) => [...Buffer.from(text)].map((byte) => prefix + byte.toString(16)).join('');

const HIDING_PLACES = {
  'a Kubernetes Secret': (value) => `kind: Secret\ndata:\n  token: ${base64(value)}\n`,
  'Basic authentication': (value) => `\n\nAuthorization: Basic ${base64(`git:${value}`)}\n`,
  'base64url after a path': (value) =>
    `\n\nhttps://example.com/ab/c_${Buffer.from(`{"t":"${value}"}`).toString('base64url')}`,
  'base64 of UTF-16': (value) => `\n\npwsh -EncodedCommand ${base64(Buffer.from(`$t = '${value}'`, 'utf16le'))}`,
  'base64 of gzip': (value) => `\n\nuser_data: ${base64(gzipSync(`${filler(20)}${value}`))}`,
  'base64 four times over': (value) => `\n\n${base64(base64(base64(base64(value))))}`,
  'percent-encoding': (value) => `\n\nnext=${encodeURIComponent(encodeURIComponent(`/a?t=${value}&b`))}`,
  'percent-encoding of every byte': (value) => `\n\n${hex(value, '%')}`,
  'JSON unicode escapes': (value) => `\n\n"${hex(value, '\\u00')}"`,
  'hexadecimal XML entities': (value) => `\n\n<a>${value.replace(/./g, (letter) => `${hex(letter, '&#x')};`)}</a>`,
  'decimal XML entities, escaped again': (value) => `\n\n${value.replace('_', '&amp;#095;')}`,
  'XML within JSON': (value) => `\n\n"${value.replace('_', '\\u0026#95;')}"`,
  'JSON within JSON': (value) => `\n\n${JSON.stringify(JSON.stringify(JSON.stringify(`a\n${value}\n`)))}`,
  'percent-encoded JSON': (value) => `\n\n${encodeURIComponent(JSON.stringify(`a\n${value}`))}`,
};
for (const [place, hide] of Object.entries(HIDING_PLACES)) {
  test(`finds a token in ${place}, once, on its line`, (t) => {
    const value = sampleToken();
    t.deepEqual(found(hide(value)), [[TOKEN_RULE, 3, value]]);
  });
}

test('finds a token in wrapped base64 at any alignment', (t) => {
  fc.assert(
    fc.property(
      fc.nat(300),
      fc.constantFrom(64, 76),
      fc.constantFrom('\n', '\r\n', '\n    '),
      (before, width, newline) => {
        const value = sampleToken();
        const lines = base64(`${' '.repeat(before)}${value}\n`).match(new RegExp(`.{1,${width}}`, 'g'));
        const line = 2 + Math.floor((before * 4) / 3 / width);
        t.deepEqual(found(`data: |${newline}${lines.join(newline)}\nNEXT=1\n`), [[TOKEN_RULE, line, value]]);
      },
    ),
    { seed: 1 },
  );
});

test('finds a token in base64 whose line breaks have become spaces', (t) => {
  fc.assert(
    fc.property(
      fc.nat(300),
      fc.constantFrom(60, 64, 70, 76),
      fc.constantFrom(' ', '   ', '\t'),
      (before, width, gap) => {
        const value = sampleToken();
        const lines = base64(`${' '.repeat(before)}${value}\n`).match(new RegExp(`.{1,${width}}`, 'g'));
        t.deepEqual(found(`\ndata: ${lines.join(gap)} # folded\n`), [[TOKEN_RULE, 2, value]]);
      },
    ),
    { seed: 1 },
  );
});

test('values in base64 that only look like one wrapped with spaces are each found', (t) => {
  const values = [1, 2].map((seed) => expandExample('AKIA{{base32:16}}', seed));
  const pieces = [base64(values[0].padStart(48)), base64(values[1].padEnd(48))];
  t.deepEqual(
    found(pieces.join(' ')).map((match) => match[2]),
    values,
  );
});

test('a private key has one value however it is written', (t) => {
  const key = expandExample('{{key:rsa}}');
  const [[, , value]] = found(key);
  const forms = [
    key.replaceAll('\n', '\r\n    '),
    JSON.stringify({ key }),
    JSON.stringify({ source: key.split(/(?<=\n)/) }, null, 1),
    `tls.key: ${base64(key)}`,
    base64(JSON.stringify({ key })),
    encodeURIComponent(key),
    `<env value="${key.replaceAll('\n', '&#13;&#10;')}"/>`,
  ];
  for (const form of forms)
    t.deepEqual(
      found(form).map((match) => match[2]),
      [value],
    );
});

test('a name before base64 is context for what it decodes to', (t) => {
  const secret = expandExample('{{alnum:40}}');
  t.like(found(`AWS_SECRET_ACCESS_KEY: ${base64(secret)}`), { length: 1, 0: { 2: secret } });
});

test('named entities hide neither a name from its value nor a part of a password', (t) => {
  const secret = expandExample('{{alnum:40}}');
  const values = (text) => found(text).map((match) => match[2]);
  t.deepEqual(values(`<a b="{&quot;aws_secret_access_key&quot;: &quot;${secret}&quot;}"/>`), [secret]);
  const url = (password) => `<url>postgres://app:${password}@db.acme-corp.net/app</url>`;
  t.deepEqual(values(url(`${secret}&amp;x1`)), [`${secret}&x1`]);
});

test('says so when base64 is nested past the limit', (t) => {
  const nested = Array.from({ length: 5 }).reduce(base64, sampleToken());
  t.deepEqual(scanner.scan(Buffer.from(nested)), { matches: [], notices: [{ reason: 'too-deep' }] });
});

test('how a file is cut into pieces and windows changes nothing', (t) => {
  const encodings = [(text) => text, base64, (text) => hex(text, '%')];
  fc.assert(
    fc.property(
      fc.constantFrom(0, 49_152, 98_304),
      fc.nat(12),
      fc.nat(2),
      fc.boolean(),
      fc.nat(900_000),
      (edge, back, encoding, wide, extra) => {
        const value = sampleToken();
        const lines = (WINDOW_BYTES - edge) / (wide ? 16 : 8) - back;
        const text = `${'a line.\n'.repeat(lines)}${encodings[encoding](value)}\n${'a line.\n'.repeat(20_000)}`;
        const bytes = Buffer.from(text, wide ? 'utf16le' : 'utf8');
        const file = scanner.open();
        for (let at = 0; at < bytes.length; at += 1001 + extra) file.write(bytes.subarray(at, at + 1001 + extra));
        file.end();
        t.like(file.result().matches, { length: 1, 0: { value, line: lines + 1 } });
      },
    ),
    { seed: 2, numRuns: 60 },
  );
});

test('a finished scan keeps its findings but not the bytes of the file', async (t) => {
  setFlagsFromString('--expose-gc');
  const file = scanner.open();
  const bytes = new WeakRef(Buffer.from(`${sampleToken()}\n${filler(100)}`));
  file.write(bytes.deref());
  file.end();
  await setImmediate();
  runInNewContext('gc')();
  t.is(bytes.deref(), undefined);
  t.is(file.result().matches.length, 1);
});
