import { anyCase, rule, sequence } from '../builders.ts';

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
      check: 'assigned-password',
      matches: [
        'password = "{{alnum:20}}"',
        'DB_PASSWORD=Harbour{{text(!)}}Lights{{digits:2}}',
        'password = "S3cr3t{{text(P@ss)}}w0rd!2024"',
        'password = "copper-{{text(heron)}}-lantern-9"',
      ],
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
        'authorization',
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
      check: 'assigned-secret',
      matches: ['API_KEY={{alnum:32}}', 'Authorization: {{alnum:40}}', '"clientSecret": "{{base64url:40}}"'],
      ignores: [
        'nextPageToken = "{{alnum:32}}"',
        'token = lexer.readNextSignificantToken',
        'api_key = "pk_live_{{alnum:24}}"',
      ],
    },
  ),
];
