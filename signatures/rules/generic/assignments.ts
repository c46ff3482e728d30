import { anyCase, rule, sequence } from '../builders.ts';
import { TEST_OR_DOCUMENTATION } from './surroundings.ts';

const OPERATOR = /["'\]]{0,2}[ \t]{0,24}(?::=|=>|[:=])[ \t]{0,24}/.source;

/** A literal in quotes, or a bare value that ends its line, as in `.env`, YAML and properties files. */
function assigned(names: string[], character: string, shortest: number): RegExp {
  const value = `(?<value>${character}{${shortest},200})`;
  const end = /(?=["'`]|[ \t]{0,8}(?:[\r\n]|$)| #)/;
  return sequence(`(?:${anyCase(...names)})`, `(?<assignment>${OPERATOR}["'\`]?)`, value, end);
}

export default [
  rule(
    'generic-password',
    'Password assigned to a variable',
    assigned(['password', 'passwd', 'passphrase', '_pass', '_pwd'], '[!#-&(-[\\]-_a-~]', 8),
    {
      action: 'warn',
      specificity: 'generic',
      notNear: TEST_OR_DOCUMENTATION,
      check: 'assigned-password',
      matches: ['password = "{{alnum:20}}"', 'DB_PASSWORD=Harbour{{text(!)}}Lights{{digits:2}}'],
      ignores: ['password = "password123"', 'password = request.form.password', 'password: ${DB_PASSWORD}'],
    },
  ),
  rule(
    'generic-secret',
    'Secret, token or key assigned to a variable',
    assigned(
      [
        'secret',
        'token',
        'apikey',
        'api_key',
        'api-key',
        'secretkey',
        'secret_key',
        'secret_key_base',
        'accesskey',
        'access_key',
        'auth_key',
        'private_key',
        'signing_key',
        'encryption_key',
      ],
      '[\\w+/=.~!@#$%^&*-]',
      16,
    ),
    {
      action: 'warn',
      specificity: 'generic',
      notNear: TEST_OR_DOCUMENTATION,
      check: 'assigned-secret',
      matches: ['API_KEY={{alnum:32}}', '"clientSecret": "{{base64url:40}}"'],
      ignores: [
        'nextPageToken = "{{alnum:32}}"',
        'token = lexer.readNextSignificantToken',
        'api_key = "pk_live_{{alnum:24}}"',
      ],
    },
  ),
];
