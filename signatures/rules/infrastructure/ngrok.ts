import { named } from '../builders.ts';

export default [
  named(
    'ngrok-token',
    'ngrok auth token or API key',
    ['ngrok', 'authtoken'],
    /[A-Za-z0-9]{26,27}_[A-Za-z0-9]{20,22}/,
    '{{alnum:27}}_{{alnum:21}}',
    { matches: ['ngrok config add-authtoken {{alnum:27}}_{{alnum:21}}'] },
  ),
];
