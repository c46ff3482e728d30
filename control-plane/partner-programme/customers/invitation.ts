import { type Account, handOverOrg } from '../../../plugin/accounts.ts';
import { recordAudit, tenantById } from '../../tenancy/index.ts';
import { later, MINUTE_MS } from '../../platform/core/clock.ts';
import { defineJobKind } from '../../platform/jobs/kind.ts';
import { enqueue } from '../../platform/jobs/queue.ts';
import { customers } from '../tables.ts';
import { withPartnerLock } from '../partners/lock.ts';
import type { Services } from '../../platform/services.ts';
import { type Link, useUpLink } from './links.ts';

async function handOver(services: Services, org_id: number): Promise<void> {
  const { db, clock, directory, forge } = services;
  const customer = await db.of(customers).find({ org_id, handed_over_at: null });
  if (!customer?.admin_user_id) return;
  const [org, user] = [await tenantById(services, org_id), await directory.userById(customer.admin_user_id)];
  if (org && user) await handOverOrg(forge, org.slug, user.login);
  // If the user is gone already, the operator can invite another.
  await db.of(customers).update({ org_id }, user ? { handed_over_at: clock.now() } : { admin_user_id: null });
}

/** Finishes a handover that the request could not. */
export const handover = defineJobKind<{ orgId: number }>({
  name: 'customer-handover',
  maxAttempts: 80,
  run: ({ orgId }, services) => handOver(services, orgId),
});

/** `account` must have been proved to the forge. The link is spent first, so that it can never make two owners. */
export async function acceptInvitation(
  services: Services,
  link: Link,
  account: Account,
): Promise<'owner' | 'owner-soon' | 'spent'> {
  const { db, clock, log } = services;
  const orgId = link.org_id;
  const isFirst = await withPartnerLock(services, async () => {
    if (!(await useUpLink(services, link))) return false;
    await db.of(customers).update({ org_id: orgId }, { admin_user_id: account.id });
    await enqueue(services, handover, { orgId }, { runAt: later(clock.now(), MINUTE_MS) });
    const fields = { user_id: account.id };
    await recordAudit(services, { orgId, actor: account.login, action: 'org.invitation_accepted', fields });
    return true;
  });
  if (!isFirst) return 'spent';
  try {
    await handOver(services, orgId);
    return 'owner';
  } catch (err) {
    log.warn({ err }, 'a handover is left to its job');
    return 'owner-soon';
  }
}
