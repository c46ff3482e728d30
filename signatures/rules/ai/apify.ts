import { distinctToken } from '../builders.ts';

export default [
  distinctToken('apify-api-token', 'Apify API token', /apify_api_[A-Za-z0-9]{36,64}/, 'apify_api_{{alnum:36}}'),
];
