import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'digitalocean-access-token',
    'DigitalOcean personal access token',
    /dop_v1_[0-9a-f]{64,128}/,
    'dop_v1_{{hex:64}}',
  ),
  distinctToken('digitalocean-oauth-token', 'DigitalOcean OAuth token', /(?:doo|dor)_v1_[0-9a-f]{64,128}/, [
    'doo_v1_{{hex:64}}',
    'dor_v1_{{hex:64}}',
  ]),
];
