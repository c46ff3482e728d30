import { named, paired } from '../builders.ts';

export default [
  paired(
    'razorpay-secret-after-key-id',
    'Razorpay key secret beside its id',
    { shape: /rzp_live_[A-Za-z0-9]{14}/, sample: 'rzp_live_{{alnum:14}}' },
    { shape: /[A-Za-z0-9]{24}/, sample: '{{alnum:24}}' },
  ),
  named('razorpay-key-secret', 'Razorpay key secret', ['razorpay'], /[A-Za-z0-9]{24}/, '{{alnum:24}}'),
];
