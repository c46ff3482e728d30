import { named } from '../builders.ts';

export default [
  named('mistral-api-key', 'Mistral API key', ['mistral', 'codestral'], /[A-Za-z0-9]{32}/, '{{alnum:32}}'),
];
