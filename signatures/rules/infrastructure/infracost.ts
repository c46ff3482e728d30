import { token } from '../builders.ts';

export default [
  token('infracost-api-key', 'Infracost API key', /ico-(?![0-9a-f]{32})[A-Za-z0-9]{32}/, 'ico-{{alnum:32}}', {
    ignores: ['ico-{{hex:32}}'],
  }),
];
