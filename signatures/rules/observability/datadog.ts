import { named, token } from '../builders.ts';

export default [
  named('datadog-api-key', 'Datadog API key', ['datadog', 'dd api'], /[0-9a-f]{32}/, '{{hex:32}}', {
    matches: ['- name: DD_API_KEY\n  value: "{{hex:32}}"'],
    ignores: ['DATADOG_CLIENT_TOKEN=pub{{hex:32}}'],
  }),
  named(
    'datadog-older-application-key',
    'Datadog application key, older form',
    ['datadog', 'dd app'],
    /[0-9a-f]{40}/,
    '{{hex:40}}',
  ),
  token('datadog-application-key', 'Datadog application key', /ddapp_[A-Za-z0-9]{34,64}/, 'ddapp_{{alnum:34}}'),
];
