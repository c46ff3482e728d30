import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'defined-networking-api-key',
    'Defined Networking API key',
    /dnkey-[A-Za-z0-9]{26}-[A-Za-z0-9]{52}/,
    'dnkey-{{base32:26}}-{{base32:52}}',
  ),
];
