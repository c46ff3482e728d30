export const FINGERPRINT_PATTERN = /^[0-9a-f]{32}$/;

/** Names a value wherever it stands. Keyed, so that a weak password cannot be guessed from it. */
export function fingerprintOf(key: Buffer, value: string): string {
  // Loaded here, since a clean push has no use for it.
  const { createHmac } = process.getBuiltinModule('node:crypto');
  return createHmac('sha256', key).update(value, 'latin1').digest('hex').slice(0, 32);
}
