import { distinctToken, named } from '../builders.ts';

export default [
  distinctToken(
    'sentry-organisation-token',
    'Sentry organisation token',
    /sntrys_[A-Za-z0-9+/=]{60,600}_[A-Za-z0-9+/]{43}/,
    'sntrys_eyJ{{base64:140}}=_{{base64:43}}',
  ),
  distinctToken(
    'sentry-user-token',
    'Sentry user token',
    /(?:sntryu_|sntrya_|sntryi_)[0-9a-f]{64}/,
    'sntryu_{{hex:64}}',
  ),
  named('sentry-older-token', 'Sentry auth token, older form', ['sentry'], /[0-9a-f]{64}/, '{{hex:64}}'),
];
