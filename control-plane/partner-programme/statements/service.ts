import { Op } from 'sequelize';
import type { z } from 'zod';
import type { Where } from '../../platform/database/rows.ts';
import type { RowOf } from '../../platform/database/table.ts';
import { invalidField, notFound, Problem } from '../../platform/http/problems.ts';
import type { Audit } from '../../platform/http/route.ts';
import { isoOrNull } from '../../platform/http/schemas.ts';
import { adjustments, partners, statements } from '../tables.ts';
import { addDays, dayOf } from '../partners/days.ts';
import { partnerNames } from '../partners/service.ts';
import { withPartnerLock } from '../partners/lock.ts';
import type { Services } from '../../platform/services.ts';
import type { Statement } from './lines.ts';
import type {
  adjustmentSchema,
  newAdjustmentSchema,
  operatorStatementSchema,
  partnerInvoiceSchema,
  paymentSchema,
  statementDetailsSchema,
  statementSchema,
} from './schemas.ts';

export const PAYMENT_DAYS = 30;

type Described = z.input<typeof operatorStatementSchema>;
type Adjustment = RowOf<typeof adjustments>;

export const IN_STATE: Record<Described['state'], Where<typeof statements>> = {
  nothing_due: { partner_invoice_ref: null, total_invoiceable_eur: '0.00' },
  awaiting_invoice: { partner_invoice_ref: null, total_invoiceable_eur: { [Op.ne]: '0.00' } },
  awaiting_payment: { partner_invoice_ref: { [Op.ne]: null }, paid_at: null },
  paid: { paid_at: { [Op.ne]: null } },
};

function stateOf({ paid_at, partner_invoice_ref, total_invoiceable_eur }: Statement): Described['state'] {
  if (paid_at) return 'paid';
  if (partner_invoice_ref !== null) return 'awaiting_payment';
  return total_invoiceable_eur === '0.00' ? 'nothing_due' : 'awaiting_invoice';
}

export async function findStatement({ db }: Services, which: { id: number; partner_id?: number }): Promise<Statement> {
  const statement = await db.of(statements).find(which);
  if (!statement) throw notFound('statement');
  return statement;
}

export function describeStatement(statement: Statement): z.input<typeof statementSchema> {
  const { id, period_start, period_end, margin_eur, total_invoiceable_eur, partner_invoice_ref } = statement;
  return {
    id,
    period_start,
    period_end,
    currency: 'EUR',
    margin_eur,
    total_invoiceable_eur,
    sent_at: statement.sent_at.toISOString(),
    partner_invoice_ref,
    paid_at: isoOrNull(statement.paid_at),
  };
}

export function detailsOf(statement: Statement): z.input<typeof statementDetailsSchema> {
  const { invoice_received_on, due_on, payment_ref } = statement;
  return { ...describeStatement(statement), invoice_received_on, due_on, payment_ref };
}

export async function listForOperator(services: Services, rows: Statement[]): Promise<Described[]> {
  const names = await partnerNames(services, rows);
  const today = dayOf(services.clock.now());
  return rows.map((statement) => ({
    ...detailsOf(statement),
    partner_id: statement.partner_id,
    partner_name: names.get(statement.partner_id)!,
    state: stateOf(statement),
    overdue: !statement.paid_at && statement.due_on !== null && statement.due_on < today,
  }));
}

/** One step of settlement. A paid statement is closed. */
function settle(
  services: Services,
  id: number,
  step: { action: string; audit: Audit; changesTo(statement: Statement): Partial<Statement> },
): Promise<Statement> {
  return withPartnerLock(services, async () => {
    const statement = await findStatement(services, { id });
    if (statement.paid_at) throw new Problem('conflict', 'This statement has been paid.');
    const changes = step.changesTo(statement);
    await services.db.of(statements).update({ id }, changes);
    await step.audit(step.action, { statement_id: id, partner_id: statement.partner_id, ...changes });
    return { ...statement, ...changes };
  });
}

export function recordPartnerInvoice(
  services: Services,
  id: number,
  { partner_invoice_ref, received_on }: z.output<typeof partnerInvoiceSchema>,
  audit: Audit,
): Promise<Statement> {
  const today = dayOf(services.clock.now());
  return settle(services, id, {
    action: 'statement.invoice_received',
    audit,
    changesTo({ sent_at, invoice_received_on }) {
      if (received_on && received_on > today) throw invalidField('received_on', 'is in the future');
      if (received_on && received_on < dayOf(sent_at))
        throw invalidField('received_on', 'is before the statement was sent');
      const day = received_on ?? invoice_received_on ?? today;
      return { partner_invoice_ref, invoice_received_on: day, due_on: addDays(day, PAYMENT_DAYS) };
    },
  });
}

export function recordPayment(
  services: Services,
  id: number,
  { paid_at = services.clock.now(), payment_ref }: z.output<typeof paymentSchema>,
  audit: Audit,
): Promise<Statement> {
  return settle(services, id, {
    action: 'statement.paid',
    audit,
    changesTo({ invoice_received_on }) {
      if (!invoice_received_on) throw new Problem('conflict', "Record the partner's invoice reference first.");
      if (dayOf(paid_at) > dayOf(services.clock.now())) throw invalidField('paid_at', 'is in the future');
      if (dayOf(paid_at) < invoice_received_on)
        throw invalidField('paid_at', "is before the partner's invoice was received");
      return { paid_at, payment_ref: payment_ref ?? null };
    },
  });
}

export function describeAdjustment(adjustment: Adjustment): z.input<typeof adjustmentSchema> {
  return { ...adjustment, created_at: adjustment.created_at.toISOString() };
}

export function addAdjustment(
  services: Services,
  input: z.output<typeof newAdjustmentSchema>,
  audit: Audit,
): Promise<Adjustment> {
  const { db, clock } = services;
  const fields = { ...input, effective_on: input.effective_on ?? dayOf(clock.now()) };
  return withPartnerLock(services, async () => {
    if (!(await db.of(partners).count({ id: input.partner_id })))
      throw invalidField('partner_id', 'is not the id of a partner');
    const adjustment = await db.of(adjustments).create({ ...fields, created_at: clock.now() });
    await audit('adjustment.created', { adjustment_id: adjustment.id, ...fields });
    return adjustment;
  });
}

export function withdrawAdjustment(services: Services, id: number, audit: Audit): Promise<void> {
  const rows = services.db.of(adjustments);
  return withPartnerLock(services, async () => {
    const adjustment = await rows.find({ id });
    if (!adjustment) throw notFound('adjustment');
    const { statement_id, partner_id, amount_eur } = adjustment;
    if (statement_id !== null) {
      throw new Problem(
        'conflict',
        `It is on statement ${statement_id}, which never changes. Add an opposite adjustment.`,
      );
    }
    await rows.delete({ id });
    await audit('adjustment.withdrawn', { adjustment_id: id, partner_id, amount_eur });
  });
}
