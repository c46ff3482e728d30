import { token } from '../builders.ts';

export default [
  token('netlify-access-token', 'Netlify personal access token', /nfp_[A-Za-z0-9]{36,128}/, 'nfp_{{alnum:36}}'),
];
