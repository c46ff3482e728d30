import { named, token } from '../builders.ts';

export default [
  token('confluent-api-secret', 'Confluent Cloud API secret', /cflt[A-Za-z0-9+/]{60}/, 'cflt{{base64:60}}'),
  named(
    'confluent-older-api-secret',
    'Confluent Cloud API secret, older form',
    ['confluent', 'kafka'],
    /[A-Za-z0-9+/]{64}/,
    '{{base64:64}}',
  ),
];
