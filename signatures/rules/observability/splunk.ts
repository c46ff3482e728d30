import { named, UUID } from '../builders.ts';

export default [
  named(
    'splunk-access-token',
    'Splunk Observability access token',
    ['splunk', 'signalfx', 'sfx_'],
    /[\w-]{22}/,
    '{{alnum:22}}',
  ),
  named('splunk-collector-token', 'Splunk HTTP Event Collector token', ['splunk'], UUID, '{{uuid}}'),
];
