import { createHash } from 'node:crypto';

/** A credential has 238 random bits, so a plain hash is as good as a slow one. */
export function hashCredential(value: string): string {
  return createHash('sha256').update(value).digest('hex');
}
