import { token } from '../builders.ts';

export default [
  token('groq-api-key', 'Groq API key', /gsk_[A-Za-z0-9]{52,128}/, 'gsk_{{alnum:20}}WGdyb3FY{{alnum:24}}'),
];
