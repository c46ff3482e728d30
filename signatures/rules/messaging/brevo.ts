import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'brevo-api-key',
    'Brevo API or SMTP key',
    /(?:xkeysib|xsmtpsib)-[0-9a-f]{64}-[A-Za-z0-9]{16}/,
    'xkeysib-{{hex:64}}-{{alnum:16}}',
  ),
];
