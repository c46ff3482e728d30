import { distinctToken } from '../builders.ts';

export default [
  distinctToken('shippo-api-token', 'Shippo API token', /shippo_(?:live|test)_[0-9a-f]{40}/, 'shippo_live_{{hex:40}}'),
];
