import { distinctToken, named } from '../builders.ts';

export default [
  named('paypal-client-secret', 'PayPal client secret', ['paypal'], /[\w-]{44,80}/, 'E{{base64url:79}}', {
    ignores: ['PAYPAL_CLIENT_ID=A{{base64url:79}}'],
  }),
  distinctToken(
    'braintree-access-token',
    'Braintree access token',
    /access_token\$production\$[a-z0-9]{16}\$[a-z0-9]{32}/,
    'access_token$production${{loweralnum:16}}${{hex:32}}',
  ),
];
