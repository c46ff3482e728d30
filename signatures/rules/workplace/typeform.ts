import { token } from '../builders.ts';

export default [
  token('typeform-personal-token', 'Typeform personal token', /tfp_\w{40,64}/, 'tfp_{{alnum:44}}_{{alnum:14}}'),
];
