import { Op } from 'sequelize';
import { z } from 'zod';
import { nextCursor, pageOf, pageQuery } from '../../platform/http/paging.ts';
import { defineRoute } from '../../platform/http/route.ts';
import { idParameter } from '../../platform/http/schemas.ts';
import { orgs } from '../../tenancy/index.ts';
import { customers } from '../tables.ts';
import { byDealId, OPERATOR, PARTNER_READS, PARTNER_WRITES } from '../partners/access.ts';
import { email, given } from '../partners/fields.ts';
import {
  assignedCustomerSchema,
  createdCustomerSchema,
  customerSchema,
  newCustomerSchema,
  resentSchema,
} from './schemas.ts';
import { createCustomer, customerOf, describeCustomers, orgsOf, resendLink } from './service.ts';

const byTenantId = z.object({ tenantId: idParameter });

export const routes = [
  defineRoute({
    method: 'get',
    path: '/partner/customers',
    summary: 'List the customers assigned to you',
    ...PARTNER_READS,
    query: pageQuery,
    responses: { 200: z.object({ customers: z.array(assignedCustomerSchema), next: nextCursor }) },
    async handle({ guarded: partner, query }, services) {
      const deleted = await services.db.of(orgs).findAll({ deleted_at: { [Op.ne]: null } });
      const where = { partner_id: partner.id, org_id: { [Op.notIn]: deleted.map(({ id }) => id) } };
      const { rows, next } = await pageOf(services.db.of(customers), where, query, null);
      const orgsById = await orgsOf(services, rows);
      const listed = rows.map(({ org_id }) => ({ tenant_id: org_id, org_slug: orgsById.get(org_id)!.slug }));
      return { status: 200, body: { customers: listed, next } };
    },
  }),

  defineRoute({
    method: 'post',
    path: '/partner/deals/{dealId}/customer',
    summary: 'Create the customer of an approved or won deal',
    description:
      'Makes the organisation, starts its trial, assigns it to you, and mails its administrator an invitation and the billing link. A failure leaves none of these behind.',
    ...PARTNER_WRITES,
    params: byDealId,
    body: newCustomerSchema,
    responses: { 201: createdCustomerSchema },
    problems: ['not_a_partner', 'conflict'],
    async handle({ guarded: partner, params, body, audit }, services) {
      const deal = { partner_id: partner.id, deal_id: params.dealId };
      return { status: 201, body: await createCustomer(services, deal, body, audit) };
    },
  }),

  defineRoute({
    method: 'get',
    path: '/operator/customers',
    summary: "List partners' customers, with their invitation and billing state",
    ...OPERATOR,
    query: pageQuery.extend({ partner_id: idParameter.optional() }),
    responses: { 200: z.object({ customers: z.array(customerSchema), next: nextCursor }) },
    async handle({ query }, services) {
      const { rows, next } = await pageOf(services.db.of(customers), given({ partner_id: query.partner_id }), query);
      return { status: 200, body: { customers: await describeCustomers(services, rows), next } };
    },
  }),

  defineRoute({
    method: 'get',
    path: '/operator/customers/{tenantId}',
    summary: 'Get a customer',
    ...OPERATOR,
    params: byTenantId,
    responses: { 200: customerSchema },
    async handle({ params }, services) {
      const [customer] = await describeCustomers(services, [await customerOf(services, params.tenantId)]);
      return { status: 200, body: customer! };
    },
  }),

  defineRoute({
    method: 'post',
    path: '/operator/customers/{tenantId}/resend',
    summary: 'Mail a customer a new invitation or billing link',
    description: 'The earlier link stops working. A new `admin_email` also gets a new copy of any other unused link.',
    ...OPERATOR,
    params: byTenantId,
    body: z.strictObject({ link: z.enum(['invitation', 'billing']), admin_email: email.optional() }),
    responses: { 200: resentSchema },
    problems: ['conflict'],
    async handle({ params, body, audit }, services) {
      return { status: 200, body: await resendLink(services, params.tenantId, body, audit) };
    },
  }),
];
