import { distinctToken, rule } from '../builders.ts';

export default [
  distinctToken(
    'docker-access-token',
    'Docker Hub personal access token',
    /dckr_pat_[\w-]{27,64}/,
    'dckr_pat_{{base64url:27}}',
  ),
  distinctToken(
    'docker-organisation-token',
    'Docker Hub organisation access token',
    /dckr_oat_[\w-]{27,64}/,
    'dckr_oat_{{base64url:32}}',
  ),
  rule(
    'docker-registry-login',
    'Registry login in Docker configuration',
    /"auth\\?"\s{0,4}:\s{0,4}\\?"(?<value>[A-Za-z0-9+/]{12,6000}={0,2})/,
    {
      specificity: 'carrier',
      check: 'base64-login',
      matches: ['{"auths": {"registry.corp.net": {"auth": "{{base64(deploy:{{alnum:20}})}}"} } }'],
      ignores: ['{"auths": {"registry.corp.net": {"auth": "{{base64(user:password)}}"} } }'],
    },
  ),
  rule(
    'docker-registry-password',
    'Registry password or identity token in Docker configuration',
    /"auths\\?"[\s\S]{1,400}?"(?:password|identitytoken)\\?"\s{0,4}:\s{0,4}\\?"(?<value>[^\s"\\]{8,2000})/,
    {
      specificity: 'carrier',
      check: 'real-password',
      matches: ['{"auths": {"registry.corp.net": {"username": "deploy", "password": "{{alnum:20}}"} } }'],
      ignores: ['{"auths": {"registry.corp.net": {"username": "deploy", "password": "${PASSWORD}"} } }'],
    },
  ),
  distinctToken(
    'docker-swarm-join-token',
    'Docker Swarm join token',
    /SWMTKN-1-[a-z0-9]{48,52}-[a-z0-9]{24,26}/,
    'SWMTKN-1-{{loweralnum:50}}-{{loweralnum:25}}',
  ),
  distinctToken(
    'docker-swarm-unlock-key',
    'Docker Swarm unlock key',
    /SWMKEY-1-[A-Za-z0-9+/]{43}/,
    'SWMKEY-1-{{base64:43}}',
  ),
];
