import { distinctToken, rule } from '../builders.ts';

export default [
  distinctToken('npm-access-token', 'npm access token', /(?<![a-z])npm_[A-Za-z0-9]{36,255}/, 'npm_{{alnum:36}}', {
    ignores: ['npm_config_registry', 'npm_packageManagerConfigurationOverrides'],
  }),
  rule(
    'npmrc-token',
    'Registry token in npm or Yarn configuration',
    /(?:_authToken|npmAuthToken)["']?[ \t]{0,4}[=: ][ \t]{0,4}["']?(?!eyJ)(?<value>[\w.+/=-]{16,2000})/,
    {
      specificity: 'context',
      check: 'generated-secret',
      matches: ['//npm.corp.net/:_authToken={{uuid}}', 'npmAuthToken: "{{alnum:32}}"'],
      ignores: ['//npm.corp.net/:_authToken=${NPM_TOKEN}'],
    },
  ),
  rule(
    'npmrc-login',
    'Registry login in npm configuration',
    /(?<![A-Za-z0-9])_auth[ \t]{0,4}=[ \t]{0,4}["']?(?<value>[A-Za-z0-9+/]{12,1000}={0,2})/,
    {
      specificity: 'context',
      check: 'base64-login',
      matches: ['_auth={{base64(deploy:{{alnum:20}})}}'],
      ignores: ['_auth={{base64(user:password)}}'],
    },
  ),
  rule(
    'npmrc-password',
    'Registry password in npm configuration',
    /:_password[ \t]{0,4}=[ \t]{0,4}["']?(?<value>[A-Za-z0-9+/]{12,1000}={0,2})/,
    {
      specificity: 'context',
      check: 'generated-secret',
      matches: ['//npm.corp.net/:_password={{base64({{alnum:20}})}}'],
      ignores: ['//npm.corp.net/:_password=${NPM_PASSWORD}'],
    },
  ),
];
