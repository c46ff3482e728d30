import { distinctToken, named } from '../builders.ts';

export default [
  distinctToken(
    'github-personal-access-token',
    'GitHub personal access token',
    /ghp_[A-Za-z0-9]{36,255}/,
    'ghp_{{alnum:36}}',
    { ignores: ['ghp_{{alnum:20}}', 'ghp_1234567890abcdefghijklmnopqrstuvwxyz'] },
  ),
  distinctToken(
    'github-fine-grained-token',
    'GitHub fine-grained personal access token',
    /github_pat_\w{70,255}/,
    'github_pat_{{alnum:22}}_{{alnum:59}}',
    { ignores: ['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'] },
  ),
  distinctToken('github-oauth-token', 'GitHub OAuth access token', /gho_[A-Za-z0-9]{36,255}/, 'gho_{{alnum:36}}'),
  distinctToken(
    'github-app-installation-token',
    'GitHub App installation token',
    // The look-ahead keeps a run of prefixes from being read to its end at each one.
    /ghs_(?:\d{1,20}_(?:(?!ghs_\d)[\w-]){10,1000}\.[\w-]{10,4000}\.[\w-]{20,1000}|[A-Za-z0-9]{36,255})/,
    ['ghs_{{alnum:36}}', 'ghs_{{digits:7}}_eyJ{{base64url:33}}.eyJ{{base64url:300}}.{{base64url:86}}'],
  ),
  distinctToken('github-app-user-token', 'GitHub App user token', /ghu_[A-Za-z0-9]{36,255}/, 'ghu_{{alnum:36}}'),
  distinctToken('github-app-refresh-token', 'GitHub App refresh token', /ghr_[A-Za-z0-9]{36,255}/, 'ghr_{{alnum:76}}'),
  named(
    'github-hex-secret',
    'GitHub OAuth client secret or older token',
    ['github', 'gh_token'],
    /[0-9a-f]{40}/,
    '{{hex:40}}',
    { ignores: ['uses: github/codeql-action@{{hex:40}}'] },
  ),
];
