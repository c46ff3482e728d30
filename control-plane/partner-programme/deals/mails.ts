import { queueMail } from '../../platform/mail/service.ts';
import { minuteOf } from '../partners/days.ts';
import { partnerById } from '../partners/service.ts';
import { API_PATH, type Services } from '../../platform/services.ts';
import type { Deal } from './status.ts';

/** Only ever about the partner's own deal. */
export async function mailAbout(
  services: Services,
  deal: Deal,
  news: string,
  text: string,
  once?: string,
): Promise<boolean> {
  return queueMail(services, {
    to: (await partnerById(services, deal.partner_id)).contact_email,
    subject: `${news}: ${deal.legal_name}`,
    text: `Deal ${deal.id}: ${deal.legal_name} (${deal.country})\n\n${text}\n`,
    once: once && `deal ${deal.id} ${once}`,
  });
}

export function mailFlagged(services: Services, deal: Deal): Promise<boolean> {
  const text = `Another partner has registered this company too. The conflict is decided on evidence of sales activity,
never on who registered first. To bring yours up to date, send "sales_activity_evidence" to

PUT ${services.rootUrl}${API_PATH}/partner/deals/${deal.id}/evidence`;
  return mailAbout(services, deal, 'Deal flagged', text, 'flagged');
}

export function mailReminder(services: Services, deal: Deal, days: number): Promise<boolean> {
  const text = `Its protection ends on ${minuteOf(deal.protection_expires_at)}.
Unless the deal is won or has a customer by then, it expires.`;
  return mailAbout(services, deal, `Protection ends within ${days} days`, text, `reminder ${days}`);
}
