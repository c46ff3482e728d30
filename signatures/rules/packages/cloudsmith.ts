import { token } from '../builders.ts';

export default [
  token('cloudsmith-api-key', 'Cloudsmith API key', /csa_[0-9a-f]{30}[A-Za-z0-9]{6}/, 'csa_{{hex:30}}{{alnum:6}}'),
];
