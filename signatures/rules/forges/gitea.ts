import { named, token } from '../builders.ts';

export default [
  named(
    'gitea-access-token',
    'Gitea or Forgejo access token',
    ['gitea', 'forgejo', 'codeberg'],
    /[0-9a-f]{40}/,
    '{{hex:40}}',
    { ignores: ['GITEA_COMMIT={{hex:40}}'] },
  ),
  token(
    'gitea-oauth-secret',
    'Gitea or Forgejo OAuth application secret',
    /gto_[a-z2-7]{52,64}/,
    'gto_{{lowerbase32:52}}',
  ),
];
