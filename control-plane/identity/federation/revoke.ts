import { Op } from 'sequelize';
import { tokens } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import type { FederatedIdentity } from '../../platform/http/principal.ts';

/** For the transaction that takes away what these tokens rest on. */
export async function revokeExchangedTokens(
  { db, clock }: Services,
  orgId: number,
  isAffected: (identity: FederatedIdentity) => boolean,
): Promise<void> {
  const now = clock.now();
  const live = await db
    .of(tokens)
    .findAll({ org_id: orgId, kind: ['exchanged', 'session'], revoked_at: null, expires_at: { [Op.gt]: now } });
  const ids = live.filter(({ identity }) => identity && isAffected(identity)).map(({ id }) => id);
  if (ids.length) await db.of(tokens).update({ org_id: orgId, id: ids }, { revoked_at: now });
}
