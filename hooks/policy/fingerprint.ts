import { readFileSync } from 'node:fs';
import { sha256 } from '../../signatures/pack-files.ts';

export const FINGERPRINT_PATTERN = /^[0-9a-f]{32}$/;

/** Names a value wherever it stands. Keyed, so that a weak password cannot be guessed from it. */
export function fingerprintOf(key: Buffer, value: string): string {
  return sha256(Buffer.from(value, 'latin1'), key).slice(0, 32);
}

/** A key file has a key on each line. The first makes fingerprints; the rest are keys that hosts had before. */
export function keysIn(text: string): string[] {
  return text.toLowerCase().match(/^[0-9a-f]{64}$/gm) ?? [];
}

/** The label lets the hook tell such a file from a list of digests. */
export const keyFileOf = (keys: string[]): string =>
  [...new Set(keys)].map((key) => `${key}\n# Forgeward fingerprint key\n`).join('');

/** The fingerprints that a value had under those former keys. The file is read only if one is asked for. */
export function formerFingerprints(keyFile: string): (value: string) => string[] {
  let keys: Buffer[] | undefined;
  return (value) => {
    keys ??= keysIn(readFileSync(keyFile, 'utf8'))
      .slice(1)
      .map((key) => Buffer.from(key, 'hex'));
    return keys.map((key) => fingerprintOf(key, value));
  };
}
