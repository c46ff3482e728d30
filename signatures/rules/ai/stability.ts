import { named } from '../builders.ts';

export default [
  named('stability-api-key', 'Stability AI API key', ['stability'], /sk-[A-Za-z0-9]{48}/, 'sk-{{alnum:48}}'),
];
