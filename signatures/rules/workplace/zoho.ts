import { token } from '../builders.ts';

export default [
  token('zoho-oauth-token', 'Zoho OAuth token', /1000\.[0-9a-f]{32}\.[0-9a-f]{32}/, '1000.{{hex:32}}.{{hex:32}}', {
    ignores: ['1000.{{upperalnum:30}}'],
  }),
];
