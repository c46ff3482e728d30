import { named } from '../builders.ts';

export default [
  named('ollama-api-key', 'Ollama Cloud API key', ['ollama'], /[0-9a-f]{32}\.[\w-]{24}/, '{{hex:32}}.{{base64url:24}}'),
];
