import { named } from '../builders.ts';

export default [named('cursor-api-key', 'Cursor API key', ['cursor'], /key_[0-9a-f]{64}/, 'key_{{hex:64}}')];
