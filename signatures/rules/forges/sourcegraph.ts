import { token } from '../builders.ts';

export default [
  token('sourcegraph-access-token', 'Sourcegraph access token', /sgp_(?:[0-9a-f]{16}_|local_)?[0-9a-f]{40}/, [
    'sgp_{{hex:40}}',
    'sgp_{{hex:16}}_{{hex:40}}',
    'sgp_local_{{hex:40}}',
  ]),
];
