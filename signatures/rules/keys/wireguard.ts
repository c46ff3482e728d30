import { named } from '../builders.ts';

export default [
  named(
    'wireguard-key',
    'WireGuard private or preshared key',
    ['wireguard', 'privatekey', 'preshared key', 'wg_private'],
    /[A-Za-z0-9+/]{43}=/,
    '{{base64:43}}=',
    {
      near: /\[(?:Interface|Peer)\]|wireguard|wg_|preshared|^PrivateKey = /i,
      matches: ['[Interface]\nPrivateKey = {{base64:43}}='],
      ignores: ['[Peer]\nPublicKey = {{base64:43}}='],
    },
  ),
];
