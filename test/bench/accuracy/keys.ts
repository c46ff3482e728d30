// Working private keys made from a seed, which generateKeyPair does not take.
import * as crypto from 'node:crypto';
import { base64, base64url, bigEndian, concat, crc24, toBigInt, toBytes, wrap } from './encodings.ts';
import { Random } from './random.ts';

export const pem = (label, bytes, { width = 64, head = '', tail = '' } = {}) =>
  `-----BEGIN ${label}-----\n${head}${wrap(base64(bytes), width)}\n${tail}-----END ${label}-----\n`;

function der(tag, ...parts) {
  const content = concat(...parts);
  const size = toBytes(content.length);
  return concat([tag], content.length < 128 ? [] : [128 + size.length], size, content);
}

const signed = (bytes) => (bytes[0] & 128 ? concat([0], bytes) : bytes);
const sequence = (...parts) => der(0x30, ...parts);
const integer = (number) => der(2, signed(toBytes(number)));
const oid = (hex) => der(6, Buffer.from(hex, 'hex'));
const pkcsOid = (hex) => oid(`2a864886f70d01${hex}`);
const fromJwk = (text) => Buffer.from(text, 'base64url');

function power(base, exponent, modulus) {
  let result = 1n;
  for (const bit of exponent.toString(2)) result = (result * result * (bit === '1' ? base : 1n)) % modulus;
  return result;
}

function inverse(number, modulus) {
  let [a, b, x, y] = [number, modulus, 1n, 0n];
  while (b > 0n) [a, b, x, y] = [b, a % b, y, x - (a / b) * y];
  return (x + modulus) % modulus;
}

/** A prime of `size` bytes that is one more than a multiple of `step`. */
function prime(r, size, step = 2n) {
  const start = toBigInt(concat([r.between(0xc0, 0xfe)], r.bytes(size - 1)));
  let candidate = start - (start % step) + 1n;
  while (candidate % 65537n === 1n || !crypto.checkPrimeSync(candidate, { checks: 8 })) candidate += step;
  return candidate;
}

const rsaKeys = [];

/** One of a few 2048-bit keys, since finding primes is slow. */
export function rsaKey(r) {
  const index = r.between(0, 3);
  return (rsaKeys[index] ??= newRsaKey(new Random(`rsa ${index}`)));
}

function newRsaKey(r) {
  const [p, q, e] = [prime(r, 128), prime(r, 128), 65537n];
  const d = inverse(e, (p - 1n) * (q - 1n));
  const key = sequence(...[0n, p * q, e, d, p, q, d % (p - 1n), d % (q - 1n), inverse(q, p)].map(integer));
  return crypto.createPrivateKey({ key, format: 'der', type: 'pkcs1' });
}

export function ecKey(r) {
  const curve = crypto.createECDH('prime256v1');
  const d = r.bytes(32);
  curve.setPrivateKey(d);
  const point = curve.getPublicKey();
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map(base64url);
  return crypto.createPrivateKey({ key: { kty: 'EC', crv: 'P-256', d: base64url(d), x, y }, format: 'jwk' });
}

export function ed25519Key(r) {
  const key = sequence(integer(0), sequence(oid('2b6570')), der(4, der(4, r.bytes(32))));
  return crypto.createPrivateKey({ key, format: 'der', type: 'pkcs8' });
}

export function dsaDer(r) {
  const q = prime(r, 20);
  const p = prime(r, 128, 2n * q);
  const g = power(2n, (p - 1n) / q, p);
  const x = toBigInt(r.bytes(20)) % q;
  return sequence(...[0n, p, q, g, power(g, x, p), x].map(integer));
}

function encrypt(algorithm, key, iv, plain) {
  const cipher = crypto.createCipheriv(algorithm, key, iv);
  return concat(cipher.update(plain), cipher.final());
}

export const PASSPHRASE = 'bench';

export function encryptedPkcs1Pem(r) {
  const iv = r.bytes(16);
  const key = crypto.createHash('md5').update(PASSPHRASE).update(iv.subarray(0, 8)).digest();
  const head = `Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,${iv.toString('hex').toUpperCase()}\n\n`;
  const plain = rsaKey(r).export({ format: 'der', type: 'pkcs1' });
  return pem('RSA PRIVATE KEY', encrypt('aes-128-cbc', key, iv, plain), { head });
}

export function encryptedPkcs8Der(r) {
  const [salt, iv, rounds] = [r.bytes(8), r.bytes(16), 2048];
  const pbkdf2 = sequence(pkcsOid('050c'), sequence(der(4, salt), integer(rounds)));
  const aes256 = sequence(oid('60864801650304012a'), der(4, iv));
  const key = crypto.pbkdf2Sync(PASSPHRASE, salt, rounds, 32, 'sha1');
  const sealed = encrypt('aes-256-cbc', key, iv, rsaKey(r).export({ format: 'der', type: 'pkcs8' }));
  return sequence(sequence(pkcsOid('050d'), sequence(pbkdf2, aes256)), der(4, sealed));
}

/** A store of one encrypted key, without the optional MAC. */
export function pkcs12(r) {
  const data = (content) => sequence(pkcsOid('0701'), der(0xa0, der(4, content)));
  const keyBag = sequence(pkcsOid('0c0a0102'), der(0xa0, encryptedPkcs8Der(r)));
  return sequence(integer(3), data(sequence(data(sequence(keyBag)))));
}

const sshStrings = (...parts) => concat(...parts.flatMap((part) => [bigEndian(part.length), part]));

export function opensshPem(r, key) {
  const jwk = key.export({ format: 'jwk' });
  const numbers = (...names) => sshStrings('ssh-rsa', ...names.map((name) => signed(fromJwk(jwk[name]))));
  const publicPart = jwk.kty === 'RSA' ? numbers('e', 'n') : sshStrings('ssh-ed25519', fromJwk(jwk.x));
  const privatePart =
    jwk.kty === 'RSA'
      ? numbers('n', 'e', 'd', 'qi', 'p', 'q')
      : concat(publicPart, sshStrings(concat(fromJwk(jwk.d), fromJwk(jwk.x))));
  const check = r.bytes(4);
  const body = concat(check, check, privatePart, sshStrings('deploy@build'));
  const padded = concat(body, [1, 2, 3, 4, 5, 6, 7].slice(0, -body.length & 7));
  const file = concat('openssh-key-v1\0', sshStrings('none', 'none', ''), bigEndian(1), sshStrings(publicPart, padded));
  return pem('OPENSSH PRIVATE KEY', file, { width: 70 });
}

export function puttyFile(r, version) {
  const { d, x } = ed25519Key(r).export({ format: 'jwk' });
  const [type, comment] = ['ssh-ed25519', 'deploy'];
  const [publicPart, privatePart] = [sshStrings(type, fromJwk(x)), sshStrings(fromJwk(d))];
  const mac =
    version === 3
      ? crypto.createHmac('sha256', '')
      : crypto.createHmac('sha1', crypto.createHash('sha1').update('putty-private-key-file-mac-key').digest());
  const counted = (bytes) => `${Math.ceil(bytes.length / 48)}\n${wrap(base64(bytes), 64)}`;
  return Object.entries({
    [`PuTTY-User-Key-File-${version}`]: type,
    Encryption: 'none',
    Comment: comment,
    'Public-Lines': counted(publicPart),
    'Private-Lines': counted(privatePart),
    'Private-MAC': mac.update(sshStrings(type, 'none', comment, publicPart, privatePart)).digest('hex'),
  })
    .map(([header, value]) => `${header}: ${value}\n`)
    .join('');
}

/** A version 4 secret key packet and a user ID, without a self-signature. */
export function pgpArmour(r) {
  const jwk = rsaKey(r).export({ format: 'jwk' });
  const [n, e, d, p, q] = ['n', 'e', 'd', 'p', 'q'].map((name) => toBigInt(fromJwk(jwk[name])));
  const numbers = (...all) => concat(...all.flatMap((each) => [bigEndian(each.toString(2).length, 2), toBytes(each)]));
  const packet = (tag, body) => concat([0x81 | (tag << 2)], bigEndian(body.length, 2), body);
  const [smaller, larger] = p < q ? [p, q] : [q, p];
  const hidden = numbers(d, smaller, larger, inverse(smaller, larger));
  const sum = bigEndian(hidden.reduce((total, byte) => total + byte) % 65536, 2);
  const key = concat([4], bigEndian(r.between(1.6e9, 1.7e9)), [1], numbers(n, e), [0], hidden, sum);
  const data = concat(packet(5, key), packet(13, 'Release signing'));
  return pem('PGP PRIVATE KEY BLOCK', data, { head: '\n', tail: `=${base64(bigEndian(crc24(data), 3))}\n` });
}
