import { checkPrimeSync, createECDH, createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';

type RandomBytes = (length: number) => Buffer;

/** Working keys built from the caller's bytes: `generateKeyPair` cannot be seeded. */
export const SAMPLE_KEYS: Record<string, (randomBytes: RandomBytes) => string> = {
  rsa: (randomBytes) => pem(rsaKey(randomBytes), 'pkcs1'),
  'rsa-pkcs8': (randomBytes) => pem(rsaKey(randomBytes), 'pkcs8'),
  'rsa-der': (randomBytes) => rsaKey(randomBytes).export({ type: 'pkcs8', format: 'der' }).toString('base64'),
  'rsa-public': (randomBytes) => pem(createPublicKey(rsaKey(randomBytes)), 'spki'),
  ec: (randomBytes) => pem(ecKey(randomBytes), 'sec1'),
  'ec-pkcs8': (randomBytes) => pem(ecKey(randomBytes), 'pkcs8'),
  'ec-jwk': (randomBytes) => JSON.stringify(ecKey(randomBytes).export({ format: 'jwk' })),
  ed25519: (randomBytes) => pem(ed25519Key(randomBytes(32)), 'pkcs8'),
  openssh: opensshKey,
};

const RSA_EXPONENT = 65_537n;
const RSA_PRIME_BYTES = 64;
const ED25519_PKCS8_HEADER = Buffer.from('302e020100300506032b657004220420', 'hex');

function pem(key: KeyObject, type: 'pkcs1' | 'pkcs8' | 'sec1' | 'spki'): string {
  return key.export({ type, format: 'pem' }).toString();
}

function ed25519Key(seed: Buffer): KeyObject {
  return createPrivateKey({ key: Buffer.concat([ED25519_PKCS8_HEADER, seed]), format: 'der', type: 'pkcs8' });
}

function ecKey(randomBytes: RandomBytes): KeyObject {
  const scalar = randomBytes(32);
  const curve = createECDH('prime256v1');
  curve.setPrivateKey(scalar);
  const point = curve.getPublicKey();
  const [x, y, d] = [point.subarray(1, 33), point.subarray(33), scalar].map((part) => part.toString('base64url'));
  return createPrivateKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y, d } });
}

function rsaKey(randomBytes: RandomBytes): KeyObject {
  const p = rsaPrime(randomBytes);
  const q = rsaPrime(randomBytes);
  const d = modularInverse(RSA_EXPONENT, (p - 1n) * (q - 1n));
  const numbers = { n: p * q, e: RSA_EXPONENT, d, p, q, dp: d % (p - 1n), dq: d % (q - 1n), qi: modularInverse(q, p) };
  const members = Object.entries(numbers).map(([name, number]) => [name, toBytes(number).toString('base64url')]);
  return createPrivateKey({ format: 'jwk', key: { kty: 'RSA', ...Object.fromEntries(members) } });
}

function rsaPrime(randomBytes: RandomBytes): bigint {
  const topBits = 3n << BigInt(RSA_PRIME_BYTES * 8 - 2);
  let candidate = BigInt(`0x${randomBytes(RSA_PRIME_BYTES).toString('hex')}`) | topBits | 1n;
  while (candidate % RSA_EXPONENT === 1n || !checkPrimeSync(candidate)) candidate += 2n;
  return candidate;
}

function modularInverse(number: bigint, modulus: bigint): bigint {
  let [remainder, nextRemainder, factor, nextFactor] = [modulus, number % modulus, 0n, 1n];
  while (nextRemainder !== 0n) {
    const quotient = remainder / nextRemainder;
    [remainder, nextRemainder] = [nextRemainder, remainder - quotient * nextRemainder];
    [factor, nextFactor] = [nextFactor, factor - quotient * nextFactor];
  }
  return (factor + modulus) % modulus;
}

function toBytes(number: bigint): Buffer {
  const hex = number.toString(16);
  return Buffer.from(hex.length % 2 === 0 ? hex : `0${hex}`, 'hex');
}

function opensshKey(randomBytes: RandomBytes): string {
  const seed = randomBytes(32);
  const publicKey = createPublicKey(ed25519Key(seed)).export({ type: 'spki', format: 'der' }).subarray(-32);
  const publicPart = sshStrings('ssh-ed25519', publicKey);
  const checkNumber = randomBytes(4);
  const padding = Buffer.from([1, 2, 3, 4, 5]);
  const secretAndComment = sshStrings(Buffer.concat([seed, publicKey]), '');
  const privatePart = Buffer.concat([checkNumber, checkNumber, publicPart, secretAndComment, padding]);
  const body = Buffer.concat([
    Buffer.from('openssh-key-v1\0'),
    sshStrings('none', 'none', ''),
    uint32(1),
    sshStrings(publicPart, privatePart),
  ]);
  const label = 'OPENSSH PRIVATE KEY';
  return `-----BEGIN ${label}-----\n${body.toString('base64').replace(/.{1,70}/g, '$&\n')}-----END ${label}-----\n`;
}

function sshStrings(...parts: (string | Buffer)[]): Buffer {
  return Buffer.concat(parts.flatMap((part) => [uint32(part.length), Buffer.from(part)]));
}

function uint32(number: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(number);
  return bytes;
}
