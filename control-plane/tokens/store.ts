import { createHash, randomInt } from 'node:crypto';
import type { NewRowOf, RowOf } from '../database/table.ts';
import { tokens } from '../migrations/0001-core.ts';
import type { Services } from '../services.ts';

export type Token = RowOf<typeof tokens>;

const BASE62 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';

export function randomCredential(prefix: 'ffp_' | 'ffc_' | 'ffs_'): string {
  return prefix + Array.from({ length: 40 }, () => BASE62[randomInt(BASE62.length)]).join('');
}

/** A credential has 238 random bits, so a plain hash is as good as a slow one. */
export function hashCredential(value: string): string {
  return createHash('sha256').update(value).digest('hex');
}

/** Stores a new token's hash. The caller checks that it may be made, and audits it. */
export async function storeToken(
  { db, clock }: Services,
  fields: Omit<NewRowOf<typeof tokens>, 'hash' | 'created_at'> & { created_at?: Date },
): Promise<{ value: string; token: Token }> {
  const value = randomCredential('ffp_');
  return {
    value,
    token: await db.of(tokens).create({ created_at: clock.now(), ...fields, hash: hashCredential(value) }),
  };
}
