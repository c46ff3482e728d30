import test from 'ava';
import { readsAsWords } from '../../signatures/checks/text.ts';
import { compilePack } from '../../signatures/compiler.ts';
import { portableEngine } from '../../signatures/engines/portable.ts';
import { expandExample } from '../../signatures/examples.ts';
import { builtInScanner } from '../../signatures/index.ts';
import { isPlaceholder, repeatsItsPrefix } from '../../signatures/placeholders.ts';
import { Scanner } from '../../signatures/scanner.ts';

const PLACEHOLDERS = {
  references: ['$TOKEN', '$db_password', '${TOKEN}', '${TOKEN:-none}', '$(cat token)', '%TOKEN%', '$env:Token'],
  templates: ['{{ token }}', '${{ secrets.TOKEN }}', '<%= token %>', '#{token}', '{password}', '%(password)s', '%s'],
  slots: ['<your-token>', 'ghp_<token>', '[token]', '__TOKEN__'],
  'values that say so': ['glpat-your-token-goes-here', 'YOUR_API_KEY', 'changeme', 'fakeToken99', 'sk-dummy-key'],
  'blanked values': [`ghp_${'x'.repeat(36)}`, `AKIA${'X'.repeat(16)}`, 'sk-ant-api03-Zk3...', 'Zk3********'],
  'counting and repeating': [
    'ghp_1234567890abcdefghijklmnopqrstuvwxyz',
    'sk-AbCdEfGhIjKlMnOpQrStUvWx',
    'a1b2c3d4e5f6a1b2c3d4e5f6a1b2c3d4',
    '00000000-0000-0000-0000-000000000000',
    'deadbeef'.repeat(5),
  ],
  ciphertext: ['ENC[AES256_GCM,data:{{base64:20}}]', '{cipher}{{hex:64}}'],
  'documented values': ['AKIAIOSFODNN7EXAMPLE', 'Eby8vdM02xNO{{base64:74}}=='],
};

for (const [kind, templates] of Object.entries(PLACEHOLDERS)) {
  test(`recognises ${kind}`, (t) => {
    t.deepEqual(
      templates.filter((template) => !isPlaceholder(expandExample(template))),
      [],
    );
  });
}

const SHAPES = [
  'AKIA{{base32:16}}',
  'ghp_{{alnum:36}}',
  'glpat-{{base64url:20}}',
  'hf_{{letters:34}}',
  'xoxb-{{digits:12}}-{{digits:13}}-{{alnum:24}}',
  'sk_test_{{alnum:24}}',
  '{{hex:32}}',
  '{{loweralnum:26}}',
  '{{uuid}}',
  '{{base64:40}}',
  'sk-proj-{{base64url:156}}',
];

test('a random value is neither a placeholder nor words', (t) => {
  const mistaken = SHAPES.flatMap((shape) => Array.from({ length: 2000 }, (_, seed) => expandExample(shape, seed)));
  t.deepEqual(
    mistaken.filter((value) => isPlaceholder(value) || (value.length > 20 && readsAsWords(value))),
    [],
  );
});

const valuesIn = (text) =>
  builtInScanner()
    .scan(Buffer.from(text))
    .matches.map(({ value }) => value);

test('a flood of one prefix is no credential, and hides none that follows it', (t) => {
  const flood = Array.from({ length: 300 }, (_, seed) => expandExample('sk-proj-{{alnum:3}}', seed)).join('');
  const key = expandExample('sk-proj-{{alnum:100}}');
  t.deepEqual(valuesIn(flood), []);
  t.true(valuesIn(`${'sk-proj-'.repeat(300)}${key}`).some((value) => value.endsWith(key)));
  t.deepEqual(valuesIn(`${flood} ${key}`), [key]);
});

test('each token of a list is found, although they share a prefix', (t) => {
  const tokens = Array.from({ length: 9 }, (_, seed) => expandExample('glpat-{{alnum:20}}', seed));
  for (const separator of [',', ' ', '\n', ';']) {
    t.deepEqual(valuesIn(tokens.join(separator)), tokens);
    t.false(repeatsItsPrefix(tokens.join(separator)));
  }
});

test('real tokens that run into each other, or into a flood, are no flood', (t) => {
  const tokens = Array.from({ length: 5 }, (_, seed) => expandExample('pypi-AgEIcHlwaS5vcmc{{alnum:150}}', seed));
  t.true(valuesIn(tokens.join('-')).some((value) => value.startsWith(tokens[0])));
  const key = expandExample('sk-proj-{{alnum:100}}');
  t.true(valuesIn(key + 'sk-proj-'.repeat(3)).some((value) => value.startsWith(key)));
});

test('a flood hides nothing from a rule that was stored without its shortest length', (t) => {
  const pack = compilePack('operator', [{ id: 'own', action: 'block', pattern: /acmek_\w{32}/ }]);
  const rules = pack.rules.map(({ minLength: _minLength, opening: _opening, ...stored }) => stored);
  const key = expandExample('acmek_{{alnum:32}}');
  const { matches } = new Scanner([portableEngine({ ...pack, rules })]).scan(
    Buffer.from(`${'acmek_'.repeat(8)}\nkey=${key}\n`),
  );
  t.true(matches.some(({ value }) => value === key));
});

test('padding at the start of a token is not a repeated prefix', (t) => {
  t.false(repeatsItsPrefix(expandExample(`${'A'.repeat(21)}{{alnum:5}}AAAAAAA{{alnum:70}}`)));
});

test('the long body of a key is not a placeholder', (t) => {
  const bodies = Array.from({ length: 100 }, (_, seed) => expandExample('{{base64:3200}}', seed));
  t.is(bodies.filter(isPlaceholder).length, 0);
});
