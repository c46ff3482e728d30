import { token } from '../builders.ts';

export default [token('replicate-api-token', 'Replicate API token', /r8_[A-Za-z0-9]{37}/, 'r8_{{alnum:37}}')];
