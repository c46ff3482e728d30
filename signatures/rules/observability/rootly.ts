import { distinctToken } from '../builders.ts';

export default [distinctToken('rootly-api-key', 'Rootly API key', /rootly_[0-9a-f]{64}/, 'rootly_{{hex:64}}')];
