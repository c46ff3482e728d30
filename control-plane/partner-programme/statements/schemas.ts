import { z } from 'zod';
import { euros, signedAmount } from '../billing/money.ts';
import { pageQuery } from '../../platform/http/paging.ts';
import { idParameter, timeInput, timestamp } from '../../platform/http/schemas.ts';
import { day, line } from '../partners/fields.ts';

export const statementSchema = z.object({
  id: z.int(),
  period_start: day,
  period_end: day.describe('The last day of the month'),
  currency: z.literal('EUR'),
  margin_eur: euros,
  total_invoiceable_eur: euros.describe('The margin plus adjustments, without tax'),
  sent_at: timestamp,
  partner_invoice_ref: z.string().nullable(),
  paid_at: timestamp.nullable(),
});

export const lineSchema = z.object({
  kind: z.enum(['invoice', 'credit_note', 'adjustment']),
  date: day,
  reference: z.string().describe("The document's number, or the reason for an adjustment"),
  tenant_id: z.int().nullable(),
  org_slug: z.string().nullable(),
  net_amount_eur: euros.nullable().describe('What the customer was invoiced or credited'),
  margin_percent: z.string().nullable(),
  invoiceable_eur: euros.describe("This line's part of the statement's total"),
});

export const linesSchema = z.object({ lines: z.array(lineSchema) });

export const statementDetailsSchema = statementSchema.extend({
  invoice_received_on: day.nullable(),
  due_on: day.nullable().describe("30 days from receipt of the partner's invoice"),
  payment_ref: z.string().nullable(),
});

const state = z.enum(['nothing_due', 'awaiting_invoice', 'awaiting_payment', 'paid']);

export const operatorStatementSchema = statementDetailsSchema.extend({
  partner_id: z.int(),
  partner_name: z.string(),
  state,
  overdue: z.boolean(),
});

export const statementFilters = pageQuery.extend({ partner_id: idParameter.optional(), state: state.optional() });

export const partnerInvoiceSchema = z.strictObject({
  partner_invoice_ref: line(100),
  received_on: day.optional().describe('By default as recorded before, or today'),
});

export const paymentSchema = z.strictObject({
  paid_at: timeInput.optional().describe('Now by default'),
  payment_ref: line(100).optional(),
});

export const newAdjustmentSchema = z.strictObject({
  partner_id: z.int().positive(),
  amount_eur: signedAmount.describe('Negative to deduct'),
  reason: line(500).describe('The partner reads this'),
  effective_on: day.optional().describe('Today by default'),
});

export const adjustmentSchema = z.object({
  id: z.int(),
  partner_id: z.int(),
  amount_eur: euros,
  reason: z.string(),
  effective_on: day,
  statement_id: z.int().nullable(),
  created_at: timestamp,
});
