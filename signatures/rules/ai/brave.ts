import { token } from '../builders.ts';

export default [
  token('brave-search-api-key', 'Brave Search API key', /BSA[\w-]{24,40}/, 'BRAVE_API_KEY=BSA{{base64url:28}}', {
    near: /brave|subscription-token/i,
  }),
];
