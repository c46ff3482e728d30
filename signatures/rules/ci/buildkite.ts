import { token } from '../builders.ts';

export default [
  token('buildkite-api-token', 'Buildkite API access token', /bkua_[a-z0-9]{40,64}/, 'bkua_{{hex:40}}'),
  token(
    'buildkite-agent-token',
    'Buildkite agent, cluster, registry or portal token',
    /(?:bkaa_|bkar_|bkct_|bkpt_|bkpat_|bkps_|bkaj_)[\w.-]{49,600}[\w-]/,
    ['bkaa_{{base64url:75}}', 'bkpat_{{base64url:54}}', 'bkaj_{{base64url:333}}'],
  ),
];
