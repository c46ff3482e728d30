import { named } from '../builders.ts';

export default [
  named(
    'snowflake-access-token',
    'Snowflake programmatic access token',
    ['snowflake'],
    /[\w-]{100,500}/,
    '{{base64url:220}}',
  ),
];
