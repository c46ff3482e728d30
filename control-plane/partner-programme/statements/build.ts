import { Op } from 'sequelize';
import { isNegative, sum } from '../billing/money.ts';
import { queueMail } from '../../platform/mail/service.ts';
import { adjustments, invoices, partners, statements } from '../tables.ts';
import { addDays, dayOf, firstOfMonth, lastOfMonth } from '../partners/days.ts';
import type { Partner } from '../partners/service.ts';
import { withPartnerLock, systemAudit } from '../partners/lock.ts';
import type { Services } from '../../platform/services.ts';
import { CSV, csvNameOf, csvOf, linesOf, type Statement } from './lines.ts';
import { PAYMENT_DAYS } from './service.ts';

/** Sends each partner a statement for every month that has ended and has none, oldest first. Gives how many. */
export async function sendStatements(services: Services, signal: AbortSignal): Promise<number> {
  let sent = 0;
  for (const partner of await services.db.of(partners).findAll({})) {
    while (await withPartnerLock(services, () => sendNext(services, partner))) {
      sent++;
      signal.throwIfAborted();
    }
  }
  return sent;
}

async function sendNext(services: Services, partner: Partner): Promise<boolean> {
  const { db, clock } = services;
  const partner_id = partner.id;
  const last = await db.of(statements).find({ partner_id }, { order: [['period_start', 'DESC']] });
  const period_start = last ? addDays(last.period_end, 1) : firstOfMonth(dayOf(partner.created_at));
  const period_end = lastOfMonth(period_start);
  if (period_end >= dayOf(clock.now())) return false;

  // With no earliest date, so that what came too late for its own month is taken now.
  const invoiced = { partner_id, statement_id: null, issued_on: { [Op.lte]: period_end } };
  const adjusted = { partner_id, statement_id: null, effective_on: { [Op.lte]: period_end } };
  const margin_eur = sum((await db.of(invoices).findAll(invoiced)).map((invoice) => invoice.margin_eur!));
  const corrections = (await db.of(adjustments).findAll(adjusted)).map(({ amount_eur }) => amount_eur);
  const fields = {
    partner_id,
    period_start,
    period_end,
    margin_eur,
    total_invoiceable_eur: sum([margin_eur, ...corrections]),
  };
  const statement = await db.of(statements).create({ ...fields, sent_at: clock.now() });
  await db.of(invoices).update(invoiced, { statement_id: statement.id });
  await db.of(adjustments).update(adjusted, { statement_id: statement.id });

  await queueMail(services, {
    to: partner.contact_email,
    subject: `Margin statement for ${period_start.slice(0, 7)}`,
    text: textOf(partner, statement, sum(corrections)),
    attachments: [
      {
        filename: csvNameOf(statement),
        contentType: CSV.mediaType,
        content: csvOf(await linesOf(services, statement)),
      },
    ],
  });
  await systemAudit(services)('statement.sent', { statement_id: statement.id, ...fields });
  return true;
}

function textOf({ name }: Partner, statement: Statement, adjusted: string): string {
  const { id, period_start, period_end, margin_eur, total_invoiceable_eur: total } = statement;
  return `Statement ${id} for ${name}, ${period_start} to ${period_end}

Margin: ${margin_eur} EUR
Adjustments: ${adjusted} EUR
Total invoiceable: ${total} EUR, without tax

${nextStep(total)}
The attached file has every line.
`;
}

function nextStep(total: string): string {
  if (total === '0.00') return 'There is nothing to invoice.';
  if (isNegative(total)) return "Please send us a credit note for the total, with this statement's number.";
  return `Please invoice us for the total, with this statement's number. We pay ${PAYMENT_DAYS} days from receipt.`;
}
