import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'tailscale-key',
    'Tailscale key',
    /tskey-(?:auth|api|client|scim|webhook)-[A-Za-z0-9]{8,40}-[A-Za-z0-9]{16,64}/,
    ['tskey-auth-{{alnum:12}}-{{alnum:32}}', 'tskey-api-{{alnum:17}}-{{alnum:33}}'],
  ),
];
