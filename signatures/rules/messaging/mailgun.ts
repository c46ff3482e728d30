import { named, token } from '../builders.ts';

export default [
  token('mailgun-older-api-key', 'Mailgun API key, older form', /key-[0-9a-f]{32}/, 'MAILGUN_API_KEY=key-{{hex:32}}', {
    near: /mailgun|\bmg_|\bapi[:_]/i,
    ignores: ['cache-key-{{hex:32}}', 'MAILGUN_PUBLIC=pubkey-{{hex:32}}'],
  }),
  named(
    'mailgun-api-key',
    'Mailgun API or signing key',
    ['mailgun', 'mg_api'],
    /[0-9a-f]{32}-[0-9a-f]{8}-[0-9a-f]{8}/,
    '{{hex:32}}-{{hex:8}}-{{hex:8}}',
  ),
];
