import { distinctToken, token } from '../builders.ts';

export default [
  token('supabase-access-token', 'Supabase personal access token', /sbp_(?:v0_|oauth_)?[0-9a-f]{40}/, [
    'sbp_{{hex:40}}',
    'sbp_v0_{{hex:40}}',
  ]),
  distinctToken('supabase-secret-key', 'Supabase secret key', /sb_secret_[\w-]{31,64}/, 'sb_secret_{{base64url:31}}', {
    ignores: ['sb_publishable_{{base64url:31}}'],
  }),
];
