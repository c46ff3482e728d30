import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'circleci-personal-token',
    'CircleCI personal API token',
    /CCIPAT_[A-Za-z0-9]{20,24}_[0-9a-f]{40}/,
    'CCIPAT_{{alnum:22}}_{{hex:40}}',
  ),
  distinctToken(
    'circleci-project-token',
    'CircleCI project API token',
    /CCIPRJ_[A-Za-z0-9]{20,24}_[0-9a-f]{40}/,
    'CCIPRJ_{{alnum:22}}_{{hex:40}}',
  ),
];
