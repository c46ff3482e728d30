import { distinctToken, named, paired, token } from '../builders.ts';

const API_KEY = /AIza[\w-]{35}/;

export default [
  token('google-api-key', 'Google API key', API_KEY, 'AIzaSy{{base64url:33}}', {
    check: 'google-server-key',
    matches: ['FIREBASE_AUTH_DOMAIN=shop.firebaseapp.com\nGEMINI_API_KEY=AIzaSy{{base64url:33}}'],
  }),
  token(
    'google-client-api-key',
    'Google API key in Firebase or Maps client configuration',
    API_KEY,
    '{ apiKey: "AIzaSy{{base64url:33}}", authDomain: "shop.firebaseapp.com" }',
    {
      action: 'warn',
      check: 'google-client-key',
      matches: [
        '<key>API_KEY</key>\n\t<string>AIzaSy{{base64url:33}}</string>\n<key>GCM_SENDER_ID</key>',
        'android:name="com.google.android.geo.API_KEY"\n    android:value="AIzaSy{{base64url:33}}"',
        'VITE_API_KEY=AIzaSy{{base64url:33}}\nVITE_AUTH_DOMAIN=shop.firebaseapp.com',
      ],
    },
  ),
  distinctToken(
    'google-oauth-client-secret',
    'Google OAuth client secret',
    /GOCSPX-[\w-]{28,64}/,
    'GOCSPX-{{base64url:28}}',
  ),
  token(
    'google-oauth-access-token',
    'Google OAuth access token',
    /ya29\.(?:[a-z]\.)?[\w-]{40,2000}(?:\.[\w-]{20,2000})?/,
    ['ya29.{{base64url:160}}', 'ya29.c.{{base64url:200}}'],
  ),
  token(
    'google-oauth-refresh-token',
    'Google OAuth refresh token',
    /(?<![+/])1\/\/0[\w-]{60,300}/,
    '1//0{{base64url:99}}',
    { ignores: ['half = 1//0'] },
  ),
  token(
    'google-gemini-key',
    'Google Gemini or Vertex AI express key',
    /AQ\.Ab8R[\w-]{40,100}/,
    'AQ.Ab8R{{base64url:46}}',
  ),
  paired(
    'google-storage-hmac-secret',
    'Google Cloud Storage HMAC secret',
    { shape: /GOOG(?:[A-Z0-9]{57}|[A-Z0-9]{20})/, sample: 'GOOG{{upperalnum:57}}' },
    { shape: /(?![0-9a-f]{40})[A-Za-z0-9+/]{40}/, sample: '{{base64:40}}' },
  ),
  // The public site key has the same shape.
  named(
    'google-recaptcha-secret',
    'Google reCAPTCHA secret key',
    ['captcha secret', 'captcha private', 'captcha v2 secret', 'captcha v3 secret'],
    /6[\w-]{39}/,
    '6L{{base64url:38}}',
    { ignores: ['RECAPTCHA_SITE_KEY=6L{{base64url:38}}'] },
  ),
];
