import { token } from '../builders.ts';

export default [
  token('neon-api-key', 'Neon API key', /napi_[A-Za-z0-9]{64}/, 'napi_{{loweralnum:64}}', {
    ignores: ['napi_create_external_arraybuffer'],
  }),
  token('neon-password', 'Neon database password', /npg_(?![a-z]{12})[A-Za-z0-9]{12,32}/, 'npg_{{alnum:12}}'),
];
