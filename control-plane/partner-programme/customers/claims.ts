import { Op } from 'sequelize';
import { ownAccount } from '../../../plugin/accounts.ts';
import { forgePath } from '../../../plugin/api.ts';
import { later, MINUTE_MS } from '../../platform/core/clock.ts';
import type { RowOf } from '../../platform/database/table.ts';
import { findDeal } from '../deals/service.ts';
import { GRANTED, statusAt } from '../deals/status.ts';
import { Problem } from '../../platform/http/problems.ts';
import { defineJobKind } from '../../platform/jobs/kind.ts';
import { enqueue } from '../../platform/jobs/queue.ts';
import { customerClaims, customers } from '../tables.ts';
import { dayOf } from '../partners/days.ts';
import { dailyCapReached, partnerById } from '../partners/service.ts';
import { withPartnerLock } from '../partners/lock.ts';
import type { Services } from '../../platform/services.ts';

export type Claim = RowOf<typeof customerClaims>;
export type Wanted = Pick<Claim, 'partner_id' | 'deal_id' | 'slug'>;

/** Well beyond the time that a request waits for the forge. */
const CLAIM_MS = 5 * MINUTE_MS;

export function slugTaken(): Problem {
  return new Problem('conflict', 'org_slug: a user or an organisation already has this name.');
}

export async function requireCreatable(services: Services, { partner_id, deal_id, slug }: Wanted): Promise<void> {
  const { db, clock, settings } = services;
  const now = clock.now();
  const deal = await findDeal(services, { id: deal_id, partner_id });
  const status = statusAt(deal, now);
  const inHand = await db.of(customerClaims).findAll({ status: 'creating' });
  if ((await partnerById(services, partner_id)).agreement_status === 'paused') {
    throw new Problem('conflict', 'Your agreement is paused, so no customer can be created.');
  }
  if (deal.tenant_id !== null) throw new Problem('conflict', 'This deal already has a customer.');
  if (!GRANTED.includes(status)) throw new Problem('conflict', `This deal is ${status}, and must be approved or won.`);
  if (inHand.some((claim) => claim.deal_id === deal_id)) {
    throw new Problem('conflict', "This deal's customer is being created just now.");
  }
  if (inHand.some((claim) => claim.slug === slug)) throw slugTaken();

  const cap = settings.FORGEWARD_PARTNER_CUSTOMERS_PER_DAY;
  const made = await db.of(customers).count({ partner_id, assigned_at: { [Op.gte]: new Date(dayOf(now)) } });
  if (made + inHand.filter((claim) => claim.partner_id === partner_id).length >= cap) {
    throw dailyCapReached(now, cap, 'new customers');
  }
}

/** Holds the deal, the slug and a place under the cap while the forge is asked, which no transaction may wait for. */
export function claimCustomer(services: Services, wanted: Wanted): Promise<Claim> {
  return withPartnerLock(services, async () => {
    await requireCreatable(services, wanted);
    const claim = await services.db.of(customerClaims).create({ ...wanted, status: 'creating' });
    await enqueue(services, claimSweep, { claimId: claim.id }, { runAt: later(services.clock.now(), CLAIM_MS) });
    return claim;
  });
}

/** Frees what a claim holds, and deletes the organisation that it may have made. Does nothing once it has succeeded. */
export async function undoClaim(services: Services, id: number): Promise<void> {
  const claims = services.db.of(customerClaims);
  const claim = await withPartnerLock(services, async () => {
    await claims.update({ id }, { status: 'failed' });
    return claims.find({ id });
  });
  if (claim) await deleteLeftover(services, claim.slug);
}

/** The forge's answer may have been lost, so a leftover is known by its marks: empty, ours alone, and no customer's. */
export async function deleteLeftover({ db, directory, forge }: Services, slug: string): Promise<void> {
  const org = await directory.orgBySlug(slug);
  if (!org || (await db.of(customerClaims).count({ slug, status: 'creating' }))) return;
  if (await db.of(customers).count({ org_id: org.id })) return;
  const [own, members] = [await ownAccount(forge), await directory.members(slug)];
  if (members.length !== 1 || members[0]!.id !== own.id || (await directory.repositories(slug)).length) return;
  await forge.call('DELETE', forgePath`/orgs/${slug}`);
}

/** Cleans up after a process that died, and after a forge that made the organisation once we had stopped waiting. */
export const claimSweep = defineJobKind<{ claimId: number }>({
  name: 'customer-sweep',
  maxAttempts: 80,
  async run({ claimId }, services) {
    await undoClaim(services, claimId);
    await services.db.of(customerClaims).delete({ id: claimId });
  },
  onFailure: ({ claimId }, { db }) => db.of(customerClaims).delete({ id: claimId }),
});
