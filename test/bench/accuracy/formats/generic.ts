import { base64, base64url, bech32, jwt } from '../encodings.ts';
import * as keys from '../keys.ts';
import { ALPHABETS } from '../random.ts';
import { loginUrl } from './data.ts';
import { file, fileOrValue, named, token } from './format.ts';

const { ecKey, ed25519Key, rsaKey } = keys;
const lines = (...all) => `${all.join('\n')}\n`;
const asPem = (key, type) => (r) => key(r).export({ format: 'pem', type });
const asDer = (key, type) => (r) => base64(key(r).export({ format: 'der', type }));
const asJwk = (key) => (r) => JSON.stringify(key(r).export({ format: 'jwk' }), null, 2);
const login = (r) => base64(r.fill('{user}:{password}'));
const password = (r) => r.fill('{password}');

const secretManifest = (section, encode) => (r) =>
  lines(
    'apiVersion: v1',
    'kind: Secret',
    'metadata:',
    '  name: orders-db',
    'type: Opaque',
    `${section}:`,
    `  username: ${encode('orders')}`,
    `  password: ${encode(password(r))}`,
  );

const nugetConfig = (r) =>
  lines(
    '<configuration>',
    '  <packageSourceCredentials>',
    '    <internal>',
    '      <add key="Username" value="deploy" />',
    `      <add key="ClearTextPassword" value="${password(r)}" />`,
    '    </internal>',
    '  </packageSourceCredentials>',
    '</configuration>',
  );

const gradleBuild = (assign) => (r) =>
  lines(
    'repositories {',
    '    maven {',
    r.fill('        url = uri("https://{host}/releases")'),
    '        credentials {',
    `            ${assign('username', 'deploy')}`,
    `            ${assign('password', password(r))}`,
    '        }',
    '    }',
    '}',
  );

const npmrc = (setting, value) => (r) => {
  const host = r.fill('{host}');
  return lines(`registry=https://${host}/npm/`, `//${host}/npm/:${setting}=${value(r)}`);
};

const netrc = (separator) => (r) =>
  lines(
    r.fill(
      ['machine', 'login', 'password']
        .map((word) => `${word} {${{ machine: 'host', login: 'user' }[word] ?? word}}`)
        .join(separator),
    ),
  );

const djangoSettings = (r) =>
  lines(
    'from pathlib import Path',
    '',
    'BASE_DIR = Path(__file__).resolve().parent.parent',
    `SECRET_KEY = '${r.text(`${ALPHABETS.az09}!@#$%^&*(-_=+)`, 50)}'`,
    'DEBUG = False',
  );

/** An Authorization header as a shell script, a program and a request file give it. */
const headerForms = (scheme, value) =>
  [
    (header) => `curl -H "Authorization: ${header}" "$API/v1/orders"`,
    (header) => `requests.get(url, headers={"Authorization": "${header}"})`,
    (header) => `req.Header.Set("Authorization", "${header}")`,
    (header) => `GET /v1/orders HTTP/1.1\nAuthorization: ${header}`,
  ].map((place) => (r) => lines(place(`${scheme} ${value(r)}`)));

const cryptHash =
  (head, ...lengths) =>
  (r) =>
    ['', head, ...lengths.map((length) => r.text(`${ALPHABETS.alnum}./`, length))].join('$');

export const PRIVATE_KEYS = [
  fileOrValue(
    'PKCS 8 key',
    'server.key',
    'TLS_KEY JWT_PRIVATE_KEY',
    ...[rsaKey, ecKey, ed25519Key].map((key) => asPem(key, 'pkcs8')),
  ),
  fileOrValue('PKCS 1 key', 'server.pem', 'APP_PRIVATE_KEY', asPem(rsaKey, 'pkcs1'), keys.encryptedPkcs1Pem),
  fileOrValue(
    'OpenSSH key',
    'id_deploy',
    'SSH_PRIVATE_KEY DEPLOY_KEY',
    ...[ed25519Key, rsaKey].map((key) => (r) => keys.opensshPem(r, key(r))),
  ),
  fileOrValue('EC key', 'ec.key', 'SIGNING_KEY', asPem(ecKey, 'sec1')),
  fileOrValue('OpenPGP key', 'release.asc', 'GPG_PRIVATE_KEY', keys.pgpArmour),
  fileOrValue('Encrypted PKCS 8 key', 'client.p8', 'CLIENT_KEY', (r) =>
    keys.pem('ENCRYPTED PRIVATE KEY', keys.encryptedPkcs8Der(r)),
  ),
  fileOrValue('DSA key', 'id_dsa', 'SIGNING_KEY', (r) => keys.pem('DSA PRIVATE KEY', keys.dsaDer(r))),
  token(
    'PEM key in base64',
    'CLIENT_KEY_DATA TLS_KEY',
    ...['', 'a\n', 'key\n'].map((before) => (r) => base64(before + asPem(rsaKey, 'pkcs1')(r))),
  ),
  token('DER key in base64', 'RSA_PRIVATE_KEY SIGNING_KEY', asDer(rsaKey, 'pkcs1'), asDer(rsaKey, 'pkcs8')),
  fileOrValue('JSON Web Key', 'signing.jwk', 'SIGNING_JWK', ...[rsaKey, ecKey, ed25519Key].map(asJwk), (r) =>
    JSON.stringify({ kty: 'oct', k: base64url(r.bytes(32)) }),
  ),
  file('PKCS 12 store', 'client.p12', keys.pkcs12),
  file('PuTTY key', 'deploy.ppk', ...[2, 3].map((version) => (r) => keys.puttyFile(r, version))),
  fileOrValue('age identity', 'keys.txt', 'SOPS_AGE_KEY', (r) => bech32('age-secret-key-', r.bytes(32)).toUpperCase()),
  file(
    'WireGuard key',
    'wg0.conf',
    lines('[Interface]', 'Address = 10.8.0.2/24', 'PrivateKey = {bytes:32}'),
    lines('[Peer]', 'PresharedKey = {bytes:32}', 'AllowedIPs = 10.8.0.0/24'),
  ),
];

export const GENERIC = [
  token(
    'JSON Web Token',
    'ACCESS_TOKEN SERVICE_JWT',
    (r) => jwt(r, { sub: r.fill('{uuid}') }),
    (r) => jwt(r, { sub: r.fill('{uuid}'), scope: 'orders:write' }, rsaKey(r)),
  ),
  token(
    'Password in a URL',
    'REMOTE_URL UPSTREAM',
    loginUrl('<https|http|ftp>', '{host}/team/orders.git'),
    loginUrl('https', '{host}/team/orders.git', '{hex:40}', 'x-oauth-basic'),
  ),
  fileOrValue('Docker registry login', 'config.json', 'DOCKER_AUTH_CONFIG', (r) =>
    JSON.stringify({ auths: { [r.fill('{host}')]: { auth: login(r) } } }, null, 2),
  ),
  file('Kubernetes Secret', 'secret.yaml', secretManifest('data', base64), secretManifest('stringData', String)),
  file(
    'npm client configuration',
    '.npmrc',
    npmrc('_authToken', (r) => r.fill('{uuid}')),
    npmrc('_auth', login),
    npmrc('_password', (r) => base64(password(r))),
  ),
  file('NuGet feed password', 'nuget.config', nugetConfig),
  file(
    'Gradle credentials',
    'build.gradle',
    gradleBuild((name, value) => `${name} '${value}'`),
    gradleBuild((name, value) => `${name} = "${value}"`),
  ),
  file('HTTP Basic credentials', 'request.txt', ...headerForms('Basic', login)),
  file('HTTP Bearer token', 'request.txt', ...headerForms('Bearer', (r) => r.fill('{url:20-64}'))),
  file('netrc entry', '.netrc', netrc(' '), netrc('\n  ')),
  file(
    'curl password',
    'upload.sh',
    ...['-u', '--user'].map((option) =>
      lines('#!/bin/sh', `curl -fsS ${option} '{user}:{password}' -T dist.tgz https://{host}/upload`),
    ),
  ),
  file('Django secret key', 'settings.py', djangoSettings),
  token(
    'Password hash',
    'ADMIN_PASSWORD_HASH',
    cryptHash('1', 8, 22),
    ...['2a$10', '2b$12', '2y$10'].map((head) => cryptHash(head, 53)),
    cryptHash('5', 16, 43),
    cryptHash('6', 16, 86),
  ),
  named(
    'One-time password seed',
    'TOTP_SECRET OTP_SEED MFA_SECRET',
    '{B32:<16|32>}',
    'otpauth://totp/Orders:deploy?secret={B32:32}&issuer=Orders',
  ),
];
