import { distinctToken, token } from '../builders.ts';

export default [
  distinctToken(
    'stripe-secret-key',
    'Stripe live secret key',
    /sk_live_[A-Za-z0-9]{24,247}/,
    ['sk_live_{{alnum:24}}', 'sk_live_{{alnum:99}}'],
    { ignores: ['pk_live_{{alnum:99}}'] },
  ),
  token('stripe-restricted-key', 'Stripe live restricted key', /rk_live_[A-Za-z0-9]{24,247}/, 'rk_live_{{alnum:99}}'),
  token(
    'stripe-test-key',
    'Stripe test key',
    /[sr]k_test_[A-Za-z0-9]{24,247}/,
    ['sk_test_{{alnum:99}}', 'rk_test_{{alnum:24}}'],
    { ignores: ['pk_test_{{alnum:99}}', 'sk_test_4eC39HqLyjWD{{alnum:12}}'] },
  ),
  distinctToken(
    'webhook-signing-secret',
    'Stripe or Standard Webhooks signing secret',
    /(?:whsec_|whsk_)[A-Za-z0-9+/]{32,128}={0,2}/,
    ['whsec_{{alnum:32}}', 'whsec_{{base64:43}}=', 'whsk_{{base64:88}}'],
    { ignores: ['whpk_{{base64:43}}='] },
  ),
];
