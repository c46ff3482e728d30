import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'cockroachdb-api-key',
    'CockroachDB Cloud API key',
    /CCDB1_[A-Za-z0-9]{22}_[A-Za-z0-9]{40}/,
    'CCDB1_{{alnum:22}}_{{alnum:40}}',
  ),
];
