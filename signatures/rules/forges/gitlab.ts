import { distinctToken, sequence, token } from '../builders.ts';

/** Newer, routable tokens add a version, a length and a checksum after dots. */
const BODY = /[\w-]{20,300}(?:\.(?:[a-z0-9]{2}\.)?[a-z0-9]{9}(?![A-Za-z0-9]))?/;

export default [
  distinctToken(
    'gitlab-access-token',
    'GitLab access token',
    sequence('glpat-', BODY),
    ['glpat-{{base64url:20}}', 'glpat-{{base64url:48}}.01.{{loweralnum:9}}', 'glpat-{{base64url:27}}.{{loweralnum:9}}'],
    { ignores: ['glpat-your-personal-access-token'] },
  ),
  token('gitlab-runner-token', 'GitLab runner authentication token', sequence('(?:glrt|glrtr)-', BODY), [
    'glrt-{{base64url:20}}',
    'glrtr-t1_{{base64url:40}}.01.{{loweralnum:9}}',
  ]),
  distinctToken(
    'gitlab-runner-registration-token',
    'GitLab runner registration token',
    /GR1348941[\w-]{20,64}/,
    'GR1348941{{base64url:20}}',
  ),
  token('gitlab-deploy-token', 'GitLab deploy token', sequence('gldt-', BODY), 'gldt-{{base64url:20}}'),
  distinctToken('gitlab-trigger-token', 'GitLab pipeline trigger token', sequence('glptt-', BODY), 'glptt-{{hex:40}}'),
  distinctToken(
    'gitlab-job-token',
    'GitLab CI job token',
    sequence('glcbt-', BODY),
    'glcbt-{{alnum:2}}_{{base64url:20}}',
  ),
  distinctToken('gitlab-oauth-secret', 'GitLab OAuth application secret', sequence('gloas-', BODY), 'gloas-{{hex:64}}'),
  distinctToken(
    'gitlab-agent-token',
    'GitLab Kubernetes agent token',
    sequence('glagent-', BODY),
    'glagent-{{base64url:50}}',
  ),
  token('gitlab-feed-token', 'GitLab feed token', sequence('glft-', BODY), 'glft-{{base64url:20}}'),
  distinctToken(
    'gitlab-incoming-mail-token',
    'GitLab incoming mail token',
    sequence('glimt-', BODY),
    'glimt-{{base64url:25}}',
  ),
  distinctToken('gitlab-scim-token', 'GitLab SCIM token', sequence('glsoat-', BODY), 'glsoat-{{base64url:20}}'),
  distinctToken(
    'gitlab-feature-flag-token',
    'GitLab feature flag client token',
    sequence('glffct-', BODY),
    'glffct-{{base64url:20}}',
  ),
];
