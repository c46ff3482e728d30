import { named } from '../builders.ts';

export default [
  // The prefix is how base64 spells zero bytes, so it cannot stand alone.
  named(
    'twitter-bearer-token',
    'X (Twitter) app bearer token',
    ['twitter', 'bearer'],
    /A{21}[A-Za-z0-9%]{70,140}/,
    '{{[A]:21}}{{alnum:30}}%2F{{alnum:12}}%3D{{alnum:44}}',
  ),
  named(
    'twitter-api-secret',
    'X (Twitter) API or access token secret',
    ['twitter'],
    /[A-Za-z0-9]{50}|[A-Za-z0-9]{45}/,
    '{{alnum:50}}',
  ),
];
