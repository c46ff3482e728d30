import { Op } from 'sequelize';
import { DAY_MS, later } from '../../platform/core/clock.ts';
import { deals } from '../tables.ts';
import { minuteOf } from '../partners/days.ts';
import { withPartnerLock, systemAudit } from '../partners/lock.ts';
import type { Services } from '../../platform/services.ts';
import { mailAbout, mailReminder } from './mails.ts';
import { lapsedBy, PROTECTED } from './status.ts';

const REMINDER_DAYS = [14, 3];

/** Sends each reminder that is due and has not been sent, however late. Gives how many. */
export async function remindPartners(services: Services, signal: AbortSignal): Promise<number> {
  const now = services.clock.now();
  let sent = 0;
  for (const days of REMINDER_DAYS) {
    const protection_expires_at = { [Op.gt]: now, [Op.lte]: later(now, days * DAY_MS) };
    for (const deal of await services.db
      .of(deals)
      .findAll({ status: PROTECTED, tenant_id: null, protection_expires_at })) {
      signal.throwIfAborted();
      if (await mailReminder(services, deal, days)) sent++;
    }
  }
  return sent;
}

export async function expireDeals(services: Services, signal: AbortSignal): Promise<number> {
  const rows = services.db.of(deals);
  const lapsed = lapsedBy(services.clock.now());
  let expired = 0;
  for (const deal of await rows.findAll(lapsed)) {
    signal.throwIfAborted();
    expired += await withPartnerLock(services, async () => {
      if (!(await rows.update({ [Op.and]: [lapsed, { id: deal.id }] }, { status: 'expired' }))) return 0;
      const text = `Its protection ended on ${minuteOf(deal.protection_expires_at)}. You may register the company again.`;
      await mailAbout(services, deal, 'Deal expired', text);
      await systemAudit(services)('deal.expired', { deal_id: deal.id, partner_id: deal.partner_id });
      return 1;
    });
  }
  return expired;
}
