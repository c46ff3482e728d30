import { createHmac, sign } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { ALPHABETS } from './random.ts';

export const base64 = (data) => Buffer.from(data).toString('base64');
export const base64url = (data) => Buffer.from(data).toString('base64url');
export const concat = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
export const crcHex = (text) => crc32(text).toString(16).padStart(8, '0');
export const wrap = (text, width) => text.match(new RegExp(`.{1,${width}}`, 'g')).join('\n');
export const toBigInt = (bytes) => BigInt(`0x${bytes.toString('hex')}`);

export function toBytes(number) {
  const hex = number.toString(16);
  return Buffer.from(hex.length % 2 ? `0${hex}` : hex, 'hex');
}

export function bigEndian(number, size = 4) {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntBE(number >>> 0, 0, size);
  return bytes;
}

export const littleEndian = (number, size) => bigEndian(number, size).reverse();

export function inBase(alphabet, number, width = 0) {
  const base = BigInt(alphabet.length);
  let text = '';
  for (let rest = BigInt(number); rest > 0n; rest /= base) text = alphabet[Number(rest % base)] + text;
  return text.padStart(width, alphabet[0]);
}

function fiveBitGroups(bytes) {
  const bits = [...bytes].map((byte) => byte.toString(2).padStart(8, '0')).join('');
  return bits.match(/.{1,5}/g).map((group) => Number.parseInt(group.padEnd(5, '0'), 2));
}

const spell = (alphabet, groups) => groups.map((group) => alphabet[group]).join('');
export const base32 = (bytes) => spell(ALPHABETS.B32, fiveBitGroups(bytes));

export function bech32(label, bytes) {
  const generators = [0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3];
  const codes = [...Buffer.from(label)];
  const data = fiveBitGroups(bytes);
  const summed = [...codes.map((code) => code >> 5), 0, ...codes.map((code) => code & 31), ...data, 0, 0, 0, 0, 0, 0];
  let sum = 1;
  for (const value of summed) {
    const top = sum >> 25;
    sum = ((sum & 0x1ffffff) << 5) ^ value;
    for (const [bit, generator] of generators.entries()) if ((top >> bit) & 1) sum ^= generator;
  }
  const check = [25, 20, 15, 10, 5, 0].map((shift) => ((sum ^ 1) >> shift) & 31);
  return `${label}1${spell('qpzry9x8gf2tvdw0s3jn54khce6mua7l', [...data, ...check])}`;
}

function bitwiseCrc(bytes, width, polynomial, start) {
  let sum = start;
  for (const byte of bytes) {
    sum ^= byte << (width - 8);
    for (let bit = 0; bit < 8; bit++) sum = ((sum << 1) ^ (sum >> (width - 1) ? polynomial : 0)) & (2 ** width - 1);
  }
  return sum;
}

export const crc16 = (bytes) => bitwiseCrc(bytes, 16, 0x1021, 0);
export const crc24 = (bytes) => bitwiseCrc(bytes, 24, 0x864cfb, 0xb704ce);

/** The checksum in Azure's keys, as its four bytes. `seed` is eight letters. */
export function marvin32(bytes, seed) {
  const rotate = (word, by) => (word << by) | (word >>> (32 - by));
  let a = Buffer.from(seed).readInt32BE(4);
  let b = Buffer.from(seed).readInt32BE(0);
  const mix = (word) => {
    a = (a + word) | 0;
    b ^= a;
    a = (rotate(a, 20) + b) | 0;
    b = rotate(b, 9) ^ a;
    a = (rotate(a, 27) + b) | 0;
    b = rotate(b, 19);
  };
  const padded = concat(bytes, [128, 0, 0, 0]);
  for (let at = 0; at <= bytes.length; at += 4) mix(padded.readInt32LE(at));
  mix(0);
  return littleEndian(a ^ b);
}

/** A form with GitHub's checksum, which several providers have adopted. */
export const withBase62Crc =
  (prefix, length = 30, { coversPrefix = false } = {}) =>
  (r) => {
    const body = r.text(ALPHABETS.alnum, length);
    return prefix + body + inBase(ALPHABETS.alnum, crc32(coversPrefix ? prefix + body : body), 6);
  };

/** Signs with `rsaKey` if one is given, otherwise with a random shared secret. */
export function jwt(r, claims, rsaKey) {
  const header = { alg: rsaKey ? 'RS256' : 'HS256', typ: 'JWT' };
  const iat = r.between(1.75e9, 1.79e9);
  // The expiry is far off, so that the result does not change with the date.
  const signed = [header, { ...claims, iat, exp: iat + 2e9 }].map((part) => base64url(JSON.stringify(part))).join('.');
  const signature = rsaKey
    ? sign('sha256', Buffer.from(signed), rsaKey)
    : createHmac('sha256', r.bytes(32)).update(signed).digest();
  return `${signed}.${base64url(signature)}`;
}
