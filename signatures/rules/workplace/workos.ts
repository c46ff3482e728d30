import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'workos-api-key',
    'WorkOS API key',
    /sk_(?:live|test)_a2V5Xz[A-Za-z0-9+/]{60,120}={0,2}/,
    'sk_live_a2V5Xz{{base64:69}}',
    { specificity: 'variant' },
  ),
];
