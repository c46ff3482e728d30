import { named } from '../builders.ts';

export default [
  named(
    'gocardless-access-token',
    'GoCardless access token',
    ['gocardless'],
    /live_[\w-]{40}/,
    'live_{{base64url:40}}',
  ),
];
