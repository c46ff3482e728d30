import { token } from '../builders.ts';

export default [
  token('dropbox-access-token', 'Dropbox access token', /sl\.(?:u\.)?[\w-]{130,2000}/, [
    'sl.{{base64url:136}}',
    'sl.u.{{base64url:1000}}',
  ]),
];
