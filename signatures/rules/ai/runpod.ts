import { token } from '../builders.ts';

export default [
  token('runpod-api-key', 'RunPod API key', /rpa_[A-Za-z0-9]{46,64}/, 'rpa_{{upperalnum:40}}{{alnum:6}}'),
];
