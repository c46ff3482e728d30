import { token } from '../builders.ts';

export default [
  token(
    'maxmind-licence-key',
    'MaxMind licence key',
    /[A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk/,
    '{{alnum:6}}_{{alnum:29}}_mmk',
  ),
];
