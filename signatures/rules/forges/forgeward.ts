import { distinctToken, rule } from '../builders.ts';

export default [
  distinctToken(
    'forgeward-personal-access-token',
    'Forgeward personal access token',
    /ffp_[A-Za-z0-9]{40,255}/,
    'ffp_{{alnum:40}}',
    { ignores: ['Tokens start with ffp_.', 'ffp_<your token>'] },
  ),
  distinctToken('forgeward-client-id', 'Forgeward OAuth client id', /ffc_[A-Za-z0-9]{40,255}/, 'ffc_{{alnum:40}}'),
  distinctToken(
    'forgeward-client-secret',
    'Forgeward OAuth client secret',
    /ffs_[A-Za-z0-9]{40,255}/,
    'ffs_{{alnum:40}}',
  ),
  distinctToken('forgeward-runner-oidc-key', 'Forgeward runner OIDC private key', /ffk_[A-Za-z0-9]{40,4096}/, [
    'ffk_{{alnum:40}}',
    'ffk_{{alnum:400}}',
  ]),
  distinctToken(
    'forgeward-bucket-credential',
    'Forgeward bucket bootstrap credential',
    /ffb_[A-Za-z0-9]{40,1024}/,
    'ffb_{{alnum:40}}',
  ),
  distinctToken(
    'forgeward-signing-secret',
    'Forgeward signing HMAC secret',
    /ffh_[A-Za-z0-9]{40,1024}/,
    'ffh_{{alnum:64}}',
  ),
  // What `forgeward doctor` pushes to prove that the hook runs.
  rule('forgeward-canary', 'Forgeward canary', /FORGEWARD-CANARY-[A-Za-z0-9]{32}/, {
    matches: ['FORGEWARD-CANARY-{{alnum:32}}'],
    ignores: ['FORGEWARD-CANARY-{{alnum:8}}'],
  }),
];
