import { token } from '../builders.ts';

export default [token('runway-api-key', 'Runway API key', /key_[0-9a-f]{128}/, 'key_{{hex:128}}')];
