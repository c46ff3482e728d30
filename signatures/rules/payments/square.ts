import { distinctToken, named } from '../builders.ts';

export default [
  // The prefix is too common in base64 and source maps to stand alone.
  named(
    'square-access-token',
    'Square access token',
    ['square', 'access token'],
    /EAAA[\w-]{60}/,
    'EAAA{{base64url:60}}',
  ),
  distinctToken(
    'square-older-access-token',
    'Square access token, older form',
    /sq0atp-[\w-]{22,64}/,
    'sq0atp-{{base64url:22}}',
  ),
  distinctToken(
    'square-oauth-secret',
    'Square OAuth application secret',
    /sq0csp-[\w-]{43,64}/,
    'sq0csp-{{base64url:43}}',
    { ignores: ['sq0idp-{{base64url:22}}'] },
  ),
];
