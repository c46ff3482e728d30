import { distinctToken, token } from '../builders.ts';

export default [
  distinctToken(
    '1password-service-account-token',
    '1Password service account token',
    /ops_eyJ[\w+/-]{200,4000}={0,2}/,
    'ops_eyJ{{base64:600}}',
  ),
  token(
    '1password-secret-key',
    '1Password account secret key',
    /A3-[A-Z0-9]{6}-[A-Z0-9]{6}-?[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3}/,
    'A3-{{upperalnum:6}}-{{upperalnum:6}}-{{upperalnum:5}}-{{upperalnum:5}}-{{upperalnum:5}}-{{upperalnum:5}}',
  ),
];
