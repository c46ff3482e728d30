import { named } from '../builders.ts';

export default [
  named('coveralls-token', 'Coveralls token', ['coveralls', 'repo_token'], /[A-Za-z0-9]{33,37}/, '{{alnum:37}}'),
];
