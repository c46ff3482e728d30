import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'planetscale-password',
    'PlanetScale database password',
    /pscale_pw_[\w-]{32,64}/,
    'pscale_pw_{{base64url:43}}',
  ),
  distinctToken(
    'planetscale-service-token',
    'PlanetScale service token',
    /pscale_tkn_[\w-]{32,64}/,
    'pscale_tkn_{{base64url:43}}',
  ),
  distinctToken(
    'planetscale-oauth-token',
    'PlanetScale OAuth token',
    /pscale_oauth_[\w-]{32,64}/,
    'pscale_oauth_{{base64url:43}}',
  ),
];
