import { type Mail, queueMail } from '../../platform/mail/service.ts';
import type { Services } from '../../platform/services.ts';
import { tenantById } from './tenants.ts';

/**
 * Queues a message of their own for each enabled owner, and gives how many. `once` holds for each owner. This asks the
 * forge, so call it outside any transaction.
 */
export async function mailOwners(
  services: Services,
  orgId: number,
  { once, ...message }: Omit<Mail, 'to'>,
): Promise<number> {
  if (services.db.isInTransaction()) throw new Error('mailOwners asks the forge, which no transaction may wait for');
  const org = await tenantById(services, orgId);
  const owners = org ? await services.directory.owners(org.slug) : [];
  let queued = 0;
  for (const { id, email, isEnabled } of owners) {
    if (!isEnabled || !email) continue;
    if (await queueMail(services, { ...message, to: email, once: once && `${once} owner ${id}` })) queued++;
  }
  return queued;
}
