import type { z } from 'zod';
import { createForgeOrg, type OrgRefusal } from '../../../plugin/org-changes.ts';
import { describeBilling } from '../billing/service.ts';
import type { RowOf } from '../../platform/database/table.ts';
import { invalidField, notFound, Problem } from '../../platform/http/problems.ts';
import type { Audit, Org } from '../../platform/http/route.ts';
import { outcomeOfMail } from '../../platform/mail/server.ts';
import { adopt, orgs, tenantById } from '../../tenancy/index.ts';
import { customerClaims, customerLinks, customers, deals } from '../tables.ts';
import { partnerNames } from '../partners/service.ts';
import { withPartnerLock, systemAudit } from '../partners/lock.ts';
import type { Services } from '../../platform/services.ts';
import { type Claim, claimCustomer, deleteLeftover, requireCreatable, slugTaken, undoClaim } from './claims.ts';
import { mailLink, type Purpose } from './links.ts';
import type { createdCustomerSchema, customerSchema, newCustomerSchema, resentSchema } from './schemas.ts';

export type Customer = RowOf<typeof customers>;
type NewCustomer = z.output<typeof newCustomerSchema>;
type Created = z.input<typeof createdCustomerSchema>;

const REFUSALS: Record<OrgRefusal, () => Problem> = {
  'not-allowed': () => new Problem('unavailable', "The forge does not let Forgeward's account create organisations."),
  taken: slugTaken,
  reserved: () => invalidField('org_slug', 'is a name that the forge reserves'),
  invalid: () => invalidField('org_slug', 'is not a name that the forge accepts'),
};

/** All or nothing. */
export async function createCustomer(
  services: Services,
  deal: Pick<Claim, 'partner_id' | 'deal_id'>,
  input: NewCustomer,
  audit: Audit,
): Promise<Created> {
  const { db, directory, forge, log } = services;
  const slug = input.org_slug;
  await withPartnerLock(services, () => requireCreatable(services, { ...deal, slug }));
  if (await db.of(customerClaims).count({ slug, status: 'failed' })) await deleteLeftover(services, slug);
  // Known to be free before the claim, so that undoing the claim can never delete an older organisation.
  if (await directory.orgBySlug(slug)) throw slugTaken();

  const claim = await claimCustomer(services, { ...deal, slug });
  try {
    const made = await createForgeOrg(forge, slug, input.display_name);
    if (typeof made === 'number') return await recordCustomer(services, claim, made, input, audit);
    await db.of(customerClaims).delete({ id: claim.id });
    throw REFUSALS[made]();
  } catch (error) {
    await undoClaim(services, claim.id).catch((err: unknown) =>
      log.warn({ err }, 'a failed customer is left to the sweep'),
    );
    throw error;
  }
}

function recordCustomer(
  services: Services,
  { id, partner_id, deal_id, slug }: Claim,
  org_id: number,
  { display_name, admin_email }: NewCustomer,
  audit: Audit,
): Promise<Created> {
  const { db, clock } = services;
  return withPartnerLock(services, async () => {
    if (!(await db.of(customerClaims).delete({ id, status: 'creating' }))) {
      throw new Problem('unavailable', 'The forge took too long. Nothing was created.');
    }
    const org = await adopt(services, { id: org_id, slug, displayName: display_name });
    await db.of(customers).create({ org_id, partner_id, deal_id, admin_email, assigned_at: clock.now() });
    await db.of(deals).update({ id: deal_id }, { tenant_id: org_id });
    // Its window may have closed while the forge was asked.
    await db.of(deals).update({ id: deal_id, status: 'expired' }, { status: 'approved' });
    await mailLink(services, org, 'invitation', admin_email);
    const { url, expiresAt } = await mailLink(services, org, 'billing', admin_email);
    await systemAudit(services, org_id)('org.created', { slug, display_name });
    const mail = outcomeOfMail(services);
    await audit('customer.created', { tenant_id: org_id, org_slug: slug, partner_id, deal_id, admin_email, mail });
    return {
      tenant_id: org_id,
      org_slug: slug,
      mail,
      billing_setup_url: url,
      billing_setup_expires_at: expiresAt.toISOString(),
    };
  });
}

export async function customerOf({ db }: Services, org_id: number): Promise<Customer> {
  const customer = await db.of(customers).find({ org_id });
  if (!customer) throw notFound('customer');
  return customer;
}

export async function orgsOf({ db }: Services, rows: Customer[]): Promise<Map<number, Org>> {
  const found = await db.of(orgs).findAll({ id: rows.map(({ org_id }) => org_id) });
  return new Map(found.map((org) => [org.id, org]));
}

export async function describeCustomers(
  services: Services,
  rows: Customer[],
): Promise<z.input<typeof customerSchema>[]> {
  const [orgsById, names] = [await orgsOf(services, rows), await partnerNames(services, rows)];
  const links = await services.db.of(customerLinks).findAll({ org_id: [...orgsById.keys()], purpose: 'invitation' });
  const invited = new Set(
    links.filter(({ expires_at }) => expires_at > services.clock.now()).map(({ org_id }) => org_id),
  );
  return rows.map((customer) => {
    const { org_id, partner_id, deal_id, admin_email } = customer;
    const { slug, display_name, deleted_at } = orgsById.get(org_id)!;
    const unaccepted = invited.has(org_id) ? 'pending' : 'expired';
    return {
      tenant_id: org_id,
      org_slug: slug,
      display_name,
      active: deleted_at === null,
      partner_id,
      partner_name: names.get(partner_id)!,
      deal_id,
      assigned_at: customer.assigned_at.toISOString(),
      admin_email,
      invitation: customer.admin_user_id === null ? unaccepted : 'accepted',
      billing: describeBilling(customer),
    };
  });
}

/** A corrected address gets both links anew, so that those sent to the wrong one stop working. */
export async function resendLink(
  services: Services,
  org_id: number,
  { link, admin_email }: { link: Purpose; admin_email?: string },
  audit: Audit,
): Promise<z.input<typeof resentSchema>> {
  await customerOf(services, org_id);
  const org = await tenantById(services, org_id);
  if (!org) throw new Problem('conflict', 'The organisation has been deleted.');
  return withPartnerLock(services, async () => {
    const customer = await customerOf(services, org_id);
    if (link === 'invitation' && customer.admin_user_id !== null) {
      throw new Problem('conflict', 'The invitation has been accepted.');
    }
    const to = admin_email ?? customer.admin_email;
    const live = to === customer.admin_email ? [] : await services.db.of(customerLinks).findAll({ org_id });
    const links = [...new Set([link, ...live.map(({ purpose }) => purpose)])];
    await services.db.of(customers).update({ org_id }, { admin_email: to });
    const issued = [];
    for (const purpose of links) {
      const { url, expiresAt } = await mailLink(services, org, purpose, to);
      issued.push({ link: purpose, url, expires_at: expiresAt.toISOString() });
    }
    const mail = outcomeOfMail(services);
    await audit('customer.links_sent', { tenant_id: org_id, links, admin_email: to, mail });
    const [described] = await describeCustomers(services, [{ ...customer, admin_email: to }]);
    return { ...described!, mail, links: mail === 'no_server' ? issued : [] };
  });
}
