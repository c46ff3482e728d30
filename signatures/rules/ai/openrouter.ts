import { distinctToken } from '../builders.ts';

export default [
  distinctToken('openrouter-api-key', 'OpenRouter API key', /sk-or-v1-[0-9a-f]{64,128}/, 'sk-or-v1-{{hex:64}}'),
];
