import { distinctToken } from '../builders.ts';

export default [
  distinctToken('together-api-key', 'Together AI API key', /tgp_v1_[\w-]{43,128}/, 'tgp_v1_{{base64url:43}}'),
];
