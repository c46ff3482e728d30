import { distinctToken, named, UUID } from '../builders.ts';

export default [
  distinctToken('heroku-api-token', 'Heroku API token', /HRKU-[\w-]{36,128}/, [
    'HRKU-AA{{base64url:58}}',
    'HRKU-{{uuid}}',
  ]),
  named('heroku-older-api-key', 'Heroku API key, older form', ['heroku'], UUID, '{{uuid}}', {
    ignores: ['HEROKU_APP_ID={{uuid}}'],
  }),
];
