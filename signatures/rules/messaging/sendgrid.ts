import { token } from '../builders.ts';

export default [
  token('sendgrid-api-key', 'SendGrid API key', /SG\.[\w-]{22}\.[\w-]{43}/, 'SG.{{base64url:22}}.{{base64url:43}}', {
    ignores: ['SG.{{base64url:22}}'],
  }),
];
