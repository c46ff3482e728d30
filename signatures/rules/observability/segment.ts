import { token } from '../builders.ts';

export default [token('segment-api-token', 'Segment public API token', /sgp_[A-Za-z0-9]{64}/, 'sgp_{{alnum:64}}')];
