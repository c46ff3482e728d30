import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'paddle-api-key',
    'Paddle API key',
    /pdl_(?:live|sdbx)_apikey_[a-z0-9]{26}_[A-Za-z0-9]{22}_[A-Za-z0-9]{3}/,
    'pdl_live_apikey_{{loweralnum:26}}_{{alnum:22}}_{{alnum:3}}',
  ),
];
