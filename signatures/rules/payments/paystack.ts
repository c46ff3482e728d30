import { token } from '../builders.ts';

export default [
  token('paystack-secret-key', 'Paystack secret key', /sk_(?:live|test)_[a-z0-9]{40}/, 'sk_live_{{hex:40}}', {
    specificity: 'variant',
  }),
];
