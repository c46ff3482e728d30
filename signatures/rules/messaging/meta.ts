import { named } from '../builders.ts';

export default [
  // The prefix is too common in base64 and source maps to stand alone.
  named(
    'meta-access-token',
    'Meta Graph API access token',
    ['facebook', 'fb_', 'meta_', 'instagram', 'whatsapp', 'access token', 'page token'],
    /EAA[A-Za-z0-9]{80,600}/,
    'EAA{{alnum:180}}',
  ),
  named(
    'meta-app-token',
    'Meta app access token',
    ['facebook', 'fb_', 'meta_', 'access token', 'app token'],
    /\d{12,18}\|[\w-]{24,40}/,
    '{{digits:15}}|{{base64url:27}}',
  ),
  named('meta-app-secret', 'Meta app secret', ['facebook', 'fb_app'], /[0-9a-f]{32}/, '{{hex:32}}'),
];
