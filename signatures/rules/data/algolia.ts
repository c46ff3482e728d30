import { named } from '../builders.ts';

export default [
  named(
    'algolia-admin-key',
    'Algolia admin API key',
    ['algolia admin', 'algolia write', 'algolia secret', 'admin key', 'admin api key'],
    /[0-9a-f]{32}/,
    '{{hex:32}}',
    { near: /algolia/i, matches: ['algolia:\n  enabled: true\n  admin_key: {{hex:32}}'] },
  ),
  // Search-only keys have the same shape and are meant for browsers.
  named('algolia-api-key', 'Algolia API key', ['algolia'], /[0-9a-f]{32}/, '{{hex:32}}', {
    action: 'warn',
    specificity: 'carrier',
    notNear: /indexName/,
    ignores: ['ALGOLIA_SEARCH_KEY={{hex:32}}'],
  }),
];
