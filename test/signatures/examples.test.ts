import { createPrivateKey, createPublicKey, sign, verify } from 'node:crypto';
import test from 'ava';
import { expandExample, seededRandom } from '../../signatures/examples.ts';

test('fills each slot from its alphabet', (t) => {
  t.regex(expandExample('a_{{alnum:36}} {{hex:8}} {{[x-z_-]:9}}'), /^a_[A-Za-z0-9]{36} [0-9a-f]{8} [x-z_-]{9}$/);
  t.regex(expandExample('{{uuid}}'), /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/);
});

test('gives the same text for the same seed, and other text for another', (t) => {
  const template = '{{alnum:20}} {{key:ec}}';
  t.is(expandExample(template, 7), expandExample(template, 7));
  t.not(expandExample(template, 7), expandExample(template, 8));
});

test('encodes inner templates from the inside out', (t) => {
  const outer = atob(expandExample('{{base64(auth={{base64(user:{{digits:4}})}})}}'));
  t.regex(atob(outer.slice('auth='.length)), /^user:\d{4}$/);
  t.is(expandExample('{{percent(a b)}} {{json(a\n"b")}}'), 'a%20b a\\n\\"b\\"');
});

test('leaves other templating alone', (t) => {
  const text = '{{ .Values.token }} ${{ secrets.TOKEN }} {{token}}';
  t.is(expandExample(text), text);
});

test('names a mistyped alphabet, encoding, key or range', (t) => {
  t.throws(() => expandExample('{{alnom:4}}'), { message: /Unknown alphabet "alnom".*alnum/ });
  t.throws(() => expandExample('{{rot13(a)}}'), { message: /Unknown encoding "rot13"/ });
  t.throws(() => expandExample('{{key:constructor}}'), { message: /Unknown kind of key/ });
  t.throws(() => expandExample('{{[z-a]:4}}'), { message: /"z-a".*backwards/ });
});

test('makes keys that sign', (t) => {
  const message = Buffer.from('message');
  for (const kind of ['rsa', 'rsa-pkcs8', 'ec', 'ec-pkcs8', 'ed25519']) {
    const key = createPrivateKey(expandExample(`{{key:${kind}}}`));
    const digest = kind === 'ed25519' ? null : 'sha256';
    t.true(verify(digest, message, createPublicKey(key), sign(digest, message, key)), kind);
  }
});

test('seededRandom spreads evenly over [0, 1)', (t) => {
  const numbers = Array.from({ length: 10_000 }, seededRandom(3));
  t.true(numbers.every((number) => number >= 0 && number < 1));
  t.true(Math.abs(numbers.filter((number) => number < 0.5).length - 5000) < 200);
});
