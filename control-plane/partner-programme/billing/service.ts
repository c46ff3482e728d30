import type { z } from 'zod';
import { type IssuedLink, issueLink, type Link, useUpLink } from '../customers/links.ts';
import type { Customer } from '../customers/service.ts';
import { Problem } from '../../platform/http/problems.ts';
import type { Audit, Org } from '../../platform/http/route.ts';
import { isoOrNull } from '../../platform/http/schemas.ts';
import { queueMail } from '../../platform/mail/service.ts';
import { orgs } from '../../tenancy/index.ts';
import { customers } from '../tables.ts';
import { withPartnerLock, systemAudit } from '../partners/lock.ts';
import type { Services } from '../../platform/services.ts';
import type { billingSchema, InvoiceDetails } from './schemas.ts';

export function describeBilling(customer: Customer | undefined): z.input<typeof billingSchema> {
  if (!customer) return { state: 'none', trial_started_at: null, converted_at: null, invoice_details: null };
  return {
    state: customer.converted_at ? 'paid' : 'trial',
    trial_started_at: customer.assigned_at.toISOString(),
    converted_at: isoOrNull(customer.converted_at),
    invoice_details: customer.invoice_details,
  };
}

export function renewBillingLink(services: Services, org_id: number, audit: Audit): Promise<IssuedLink> {
  return withPartnerLock(services, async () => {
    if (!(await services.db.of(customers).count({ org_id }))) {
      throw new Problem('conflict', 'This organisation is not billed through Forgeward.');
    }
    const link = await issueLink(services, org_id, 'billing');
    await audit('billing.link_created', { expires_at: link.expiresAt });
    return link;
  });
}

/** Converts a trial. False if the link has been used meanwhile. */
export function saveInvoiceDetails(
  services: Services,
  link: Link,
  org: Org,
  details: InvoiceDetails,
): Promise<boolean> {
  const { db, clock } = services;
  return withPartnerLock(services, async () => {
    if (!(await useUpLink(services, link))) return false;
    const { converted_at, admin_email } = (await db.of(customers).find({ org_id: org.id }))!;
    await db
      .of(customers)
      .update({ org_id: org.id }, { invoice_details: details, converted_at: converted_at ?? clock.now() });
    await db.of(orgs).update({ id: org.id, billing_contact: null }, { billing_contact: details.invoice_email });
    // The partner holds the link too, so the customer must learn of its use.
    await queueMail(services, {
      to: admin_email,
      subject: `${org.display_name} is on a paid plan`,
      text: `Invoices for "${org.display_name}" are made out to ${details.legal_name} and sent to ${details.invoice_email}.
If that is not what you want, tell the operator of ${services.rootUrl}\n`,
    });
    await systemAudit(services, org.id)(converted_at ? 'billing.details_replaced' : 'billing.trial_converted', details);
    return true;
  });
}
