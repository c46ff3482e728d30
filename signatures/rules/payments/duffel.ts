import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'duffel-api-token',
    'Duffel API token',
    /duffel_(?:live|test)_[\w-]{43,64}/,
    'duffel_live_{{base64url:43}}',
  ),
];
