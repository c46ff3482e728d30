import { named } from '../builders.ts';

export default [
  named('honeycomb-api-key', 'Honeycomb API key', ['honeycomb'], /[0-9a-f]{32}|[A-Za-z0-9]{22}/, [
    '{{hex:32}}',
    '{{alnum:22}}',
  ]),
];
