import { token } from '../builders.ts';

export default [
  token('voyage-api-key', 'Voyage AI API key', /pa-(?=[\w-]{0,42}[A-Z])[\w-]{43}(?![\w-])/, 'pa-{{base64url:43}}'),
];
