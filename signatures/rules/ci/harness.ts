import { token } from '../builders.ts';

export default [
  token(
    'harness-token',
    'Harness personal or service account token',
    /(?:pat\.|sat\.)[\w-]{22}\.[0-9a-f]{24}\.[A-Za-z0-9]{20}/,
    ['pat.{{base64url:22}}.{{hex:24}}.{{alnum:20}}', 'sat.{{base64url:22}}.{{hex:24}}.{{alnum:20}}'],
  ),
];
