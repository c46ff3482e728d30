import { rule, sequence } from '../builders.ts';

/** What follows a label for as long as base64 or the closing label is in sight: the check finds the key's lines in it. */
function block(label: string): RegExp {
  return sequence(
    `BEGIN ${label} ?-{4,5}`,
    // The value rules this out too, but far more slowly.
    /(?![\s\S]{0,59}?----)/,
    /(?<value>(?:[A-Za-z0-9+/=]|(?!----)[^A-Za-z0-9+/=](?=[\s\S]{0,160}?(?:(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{24}|----))){60,16000})/,
  );
}

function armoured(label: string, body: string): string {
  return `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;
}

function privateKey(id: string, name: string, label: string, matches: string[]) {
  const ignores = [
    armoured(label, '{{base64:64}}\n...\n{{base64:28}}'),
    `const begin = '-----BEGIN ${label}-----';\nconst body = lines.slice(first + 1, last).join('');\nconst end = '-----END ${label}-----';`,
  ];
  return rule(id, name, block(label), { check: 'pem-body', matches, ignores });
}

const LINES = '{{base64:64}}\n{{base64:64}}\n{{base64:64}}\n{{base64:22}}==';

export default [
  privateKey('pkcs8-private-key', 'Private key (PKCS #8)', 'PRIVATE KEY', [
    '{{key:rsa-pkcs8}}',
    '{{key:ed25519}}',
    '"{{json({{key:ec-pkcs8}})}}"',
  ]),
  privateKey('rsa-private-key', 'RSA private key', 'RSA PRIVATE KEY', [
    '{{key:rsa}}',
    armoured('RSA PRIVATE KEY', `Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{{upperhex:32}}\n\n${LINES}`),
  ]),
  privateKey('ec-private-key', 'EC private key', 'EC PRIVATE KEY', ['{{key:ec}}']),
  privateKey('dsa-private-key', 'DSA private key', 'DSA PRIVATE KEY', [armoured('DSA PRIVATE KEY', LINES)]),
  privateKey('openssh-private-key', 'OpenSSH private key', 'OPENSSH PRIVATE KEY', ['{{key:openssh}}']),
  privateKey('ssh2-private-key', 'SSH2 private key', 'SSH2 ENCRYPTED PRIVATE KEY', [
    armoured('SSH2 ENCRYPTED PRIVATE KEY', LINES),
  ]),
  privateKey('encrypted-private-key', 'Encrypted private key (PKCS #8)', 'ENCRYPTED PRIVATE KEY', [
    armoured('ENCRYPTED PRIVATE KEY', LINES),
  ]),
  privateKey('pgp-private-key', 'OpenPGP private key', 'PGP PRIVATE KEY BLOCK', [
    armoured('PGP PRIVATE KEY BLOCK', `Version: GnuPG v2\n\n${LINES}\n={{base64:4}}`),
  ]),
  privateKey('openvpn-static-key', 'OpenVPN static key', 'OpenVPN Static key V1', [
    armoured('OpenVPN Static key V1', '{{hex:32}}\n{{hex:32}}\n{{hex:32}}\n{{hex:32}}'),
  ]),
  rule('other-private-key', 'Private key under another PEM label', block('[A-Z0-9 ]{2,30} PRIVATE KEY'), {
    specificity: 'context',
    check: 'pem-body',
    matches: [armoured('ENCRYPTED SIGSTORE PRIVATE KEY', LINES)],
    ignores: [armoured('SIGSTORE PUBLIC KEY', LINES)],
  }),
  rule('google-service-account-key', 'Google Cloud service account key', block('PRIVATE KEY'), {
    specificity: 'variant',
    check: 'pem-body',
    near: /"service_account|\.gserviceaccount\.com/,
    matches: ['{"type": "service_account", "private_key": "{{json({{key:rsa-pkcs8}})}}"}'],
    ignores: ['{"type": "service_account", "private_key": ""}'],
  }),
  rule('coinbase-api-key', 'Coinbase Developer Platform key', block('EC PRIVATE KEY'), {
    specificity: 'variant',
    check: 'pem-body',
    near: /organizations\/[\w-]{36}\/apiKeys\//,
    matches: ['{"name": "organizations/{{uuid}}/apiKeys/{{uuid}}", "privateKey": "{{json({{key:ec}})}}"}'],
    ignores: ['{"name": "organizations/{{uuid}}/apiKeys/{{uuid}}"}'],
  }),
];
