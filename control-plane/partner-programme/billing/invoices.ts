import type { z } from 'zod';
import type { NewRowOf, RowOf } from '../../platform/database/table.ts';
import { invalidField, notFound, Problem } from '../../platform/http/problems.ts';
import type { Audit } from '../../platform/http/route.ts';
import { orgs, tenantById } from '../../tenancy/index.ts';
import { customers, invoices } from '../tables.ts';
import { dayOf } from '../partners/days.ts';
import { partnerById, rateOn } from '../partners/service.ts';
import { withPartnerLock } from '../partners/lock.ts';
import type { Services } from '../../platform/services.ts';
import { isNegative, marginOn, negated, sum } from './money.ts';
import type { invoiceSchema, newCreditNoteSchema, newInvoiceSchema } from './schemas.ts';

export type Invoice = RowOf<typeof invoices>;
type Document = Pick<Invoice, 'number' | 'org_id' | 'credits_id' | 'issued_on' | 'amount_eur'>;

export interface Recorded {
  invoice: Invoice;
  isNew: boolean;
}

export function describeInvoice({ org_id, credits_id, created_at, ...rest }: Invoice): z.input<typeof invoiceSchema> {
  const kind = credits_id === null ? 'invoice' : 'credit_note';
  return { ...rest, kind, tenant_id: org_id, credits_invoice_id: credits_id, created_at: created_at.toISOString() };
}

/** A billing system may post a document again, when it missed the answer. */
async function recordedBefore({ db }: Services, document: Document): Promise<Recorded | undefined> {
  const invoice = await db.of(invoices).find({ number: document.number });
  if (!invoice) return undefined;
  const differs = (Object.keys(document) as (keyof Document)[]).some((name) => document[name] !== invoice[name]);
  if (differs) throw new Problem('conflict', `This number is recorded with other details, as invoice ${invoice.id}.`);
  return { invoice, isNew: false };
}

async function store(
  { db, clock }: Services,
  fields: Omit<NewRowOf<typeof invoices>, 'created_at'>,
  audit: Audit,
): Promise<Recorded> {
  const invoice = await db.of(invoices).create({ ...fields, created_at: clock.now() });
  const { kind, created_at: _at, statement_id: _none, ...recorded } = describeInvoice(invoice);
  await audit(`${kind}.recorded`, recorded);
  return { invoice, isNew: true };
}

export async function recordInvoice(
  services: Services,
  { tenant_id: org_id, ...input }: z.output<typeof newInvoiceSchema>,
  audit: Audit,
): Promise<Recorded> {
  // A deleted organisation can still get its last invoice.
  const org = (await services.db.of(orgs).find({ id: org_id })) ?? (await tenantById(services, org_id));
  if (!org) throw invalidField('tenant_id', 'is not the id of an organisation');
  const document = { ...input, org_id, credits_id: null };
  return withPartnerLock(services, async () => {
    const before = await recordedBefore(services, document);
    return (
      before ?? store(services, { ...document, org_slug: org.slug, ...(await marginOf(services, document)) }, audit)
    );
  });
}

async function marginOf(services: Services, { org_id, issued_on, amount_eur }: Document): Promise<Partial<Invoice>> {
  const customer = await services.db.of(customers).find({ org_id });
  if (!customer || issued_on < dayOf(customer.assigned_at)) return {};
  const margin_percent = rateOn(await partnerById(services, customer.partner_id), issued_on);
  return { partner_id: customer.partner_id, margin_percent, margin_eur: marginOn(amount_eur, margin_percent) };
}

/** Takes back so much margin that what is left is the margin on what is left of the invoice, to the cent. */
export function recordCreditNote(
  services: Services,
  invoiceId: number,
  input: z.output<typeof newCreditNoteSchema>,
  audit: Audit,
): Promise<Recorded> {
  const rows = services.db.of(invoices);
  return withPartnerLock(services, async () => {
    const invoice = await rows.find({ id: invoiceId, credits_id: null });
    if (!invoice) throw notFound('invoice');
    const { org_id, org_slug, partner_id, margin_percent } = invoice;
    const document = { ...input, org_id, credits_id: invoiceId, amount_eur: negated(input.amount_eur) };
    const before = await recordedBefore(services, document);
    if (before) return before;
    if (input.issued_on < invoice.issued_on)
      throw invalidField('issued_on', `is before the invoice's, ${invoice.issued_on}`);

    const open = sum([invoice, ...(await rows.findAll({ credits_id: invoiceId }))].map(({ amount_eur }) => amount_eur));
    const left = sum([open, document.amount_eur]);
    if (isNegative(left)) throw new Problem('conflict', `Only ${open} EUR of this invoice is left to credit.`);
    const margin_eur = margin_percent && sum([marginOn(left, margin_percent), negated(marginOn(open, margin_percent))]);
    return store(services, { ...document, org_slug, partner_id, margin_percent, margin_eur }, audit);
  });
}
