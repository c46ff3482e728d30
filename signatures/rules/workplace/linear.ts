import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'linear-api-key',
    'Linear API key',
    /(?:lin_api_|lin_oauth_)[A-Za-z0-9]{40,64}/,
    'lin_api_{{alnum:40}}',
  ),
];
