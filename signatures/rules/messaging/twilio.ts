import { named } from '../builders.ts';

export default [
  named('twilio-auth-token', 'Twilio auth token', ['twilio'], /[0-9a-f]{32}/, '{{hex:32}}', {
    ignores: ['TWILIO_ACCOUNT_SID=AC{{hex:32}}'],
  }),
  named('twilio-api-secret', 'Twilio API key secret', ['twilio'], /(?![0-9a-f]{32})[A-Za-z0-9]{32}/, '{{alnum:32}}', {
    ignores: ['TWILIO_API_KEY=SK{{hex:32}}'],
  }),
  // A SID has no fixed text long enough to search for, so these start from the field's name.
  named('twilio-token-near-sid', 'Twilio auth token beside an account SID', ['auth token'], /[0-9a-f]{32}/, [], {
    near: /\bAC[0-9a-f]{32}\b/,
    matches: ['account_sid = "AC{{hex:32}}"\nauth_token = "{{hex:32}}"'],
    ignores: ['account_sid = "AC{{hex:32}}"'],
  }),
  named(
    'twilio-secret-near-sid',
    'Twilio API secret beside its key SID',
    ['api secret', 'key secret'],
    /[A-Za-z0-9]{32}/,
    [],
    {
      near: /\bSK[0-9a-f]{32}\b/,
      matches: ['api_key = "SK{{hex:32}}"\napi_secret = "{{alnum:32}}"'],
      ignores: ['api_key = "SK{{hex:32}}"'],
    },
  ),
];
