import { token } from '../builders.ts';

export default [
  token('aiven-password', 'Aiven or DigitalOcean database password', /AVNS_[\w-]{12,40}/, 'AVNS_{{base64url:19}}'),
];
