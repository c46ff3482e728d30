import { named } from '../builders.ts';

export default [
  named('auth0-client-secret', 'Auth0 client secret', ['auth0'], /[\w-]{64,128}/, '{{base64url:64}}', {
    ignores: ['AUTH0_CLIENT_ID={{alnum:32}}'],
  }),
];
