import { token } from '../builders.ts';

export default [
  token('firecrawl-api-key', 'Firecrawl API key', /fc-[0-9a-f]{32}(?!\.\w)/, 'fc-{{hex:32}}', {
    ignores: ['fc-{{hex:32}}.css'],
  }),
];
