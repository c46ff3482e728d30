import { token } from '../builders.ts';

export default [
  token('notion-token', 'Notion integration token', /ntn_[A-Za-z0-9]{46,64}/, 'ntn_{{digits:11}}{{alnum:35}}'),
  token('notion-older-token', 'Notion integration token, older form', /secret_[A-Za-z0-9]{43}/, 'secret_{{alnum:43}}', {
    specificity: 'context',
    ignores: ['pi_{{alnum:24}}_secret_{{alnum:25}}'],
  }),
];
