import test from 'ava';
import { readsAsWords } from '../../signatures/checks/text.ts';
import { expandExample } from '../../signatures/examples.ts';
import { isPlaceholder } from '../../signatures/placeholders.ts';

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

test('the long body of a key is not a placeholder', (t) => {
  const bodies = Array.from({ length: 100 }, (_, seed) => expandExample('{{base64:3200}}', seed));
  t.is(bodies.filter(isPlaceholder).length, 0);
});
