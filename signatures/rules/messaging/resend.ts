import { token } from '../builders.ts';

export default [
  token('resend-api-key', 'Resend API key', /re_[A-Za-z0-9]{8}_[A-Za-z0-9]{24}/, 're_{{alnum:8}}_{{alnum:24}}', {
    ignores: ['re_validate_incomingRequestParameter'],
  }),
];
