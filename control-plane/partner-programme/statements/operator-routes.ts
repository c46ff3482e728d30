import { Op } from 'sequelize';
import { z } from 'zod';
import { nextCursor, pageOf, pageQuery } from '../../platform/http/paging.ts';
import { defineRoute } from '../../platform/http/route.ts';
import { idParameter } from '../../platform/http/schemas.ts';
import { adjustments, statements } from '../tables.ts';
import { byId, OPERATOR } from '../partners/access.ts';
import { given } from '../partners/fields.ts';
import type { Services } from '../../platform/services.ts';
import { CSV, linesOf, sendCsv, type Statement } from './lines.ts';
import {
  adjustmentSchema,
  linesSchema,
  newAdjustmentSchema,
  operatorStatementSchema,
  partnerInvoiceSchema,
  paymentSchema,
  statementFilters,
} from './schemas.ts';
import {
  addAdjustment,
  describeAdjustment,
  findStatement,
  IN_STATE,
  listForOperator,
  recordPartnerInvoice,
  recordPayment,
  withdrawAdjustment,
} from './service.ts';

async function reply(
  services: Services,
  statement: Statement,
): Promise<{ status: 200; body: z.input<typeof operatorStatementSchema> }> {
  return { status: 200, body: (await listForOperator(services, [statement]))[0]! };
}

export const operatorRoutes = [
  defineRoute({
    method: 'get',
    path: '/operator/statements',
    summary: "List every partner's statements, with what is due",
    ...OPERATOR,
    query: statementFilters,
    responses: { 200: z.object({ statements: z.array(operatorStatementSchema), next: nextCursor }) },
    async handle({ query }, services) {
      const where = { [Op.and]: [given({ partner_id: query.partner_id }), query.state ? IN_STATE[query.state] : {}] };
      const { rows, next } = await pageOf(services.db.of(statements), where, query);
      return { status: 200, body: { statements: await listForOperator(services, rows), next } };
    },
  }),

  defineRoute({
    method: 'get',
    path: '/operator/statements/{id}',
    summary: "Get a partner's statement",
    ...OPERATOR,
    params: byId,
    responses: { 200: operatorStatementSchema },
    handle: async ({ params }, services) => reply(services, await findStatement(services, params)),
  }),

  defineRoute({
    method: 'get',
    path: '/operator/statements/{id}/lines',
    summary: "Get the lines of a partner's statement",
    ...OPERATOR,
    params: byId,
    responses: { 200: linesSchema },
    async handle({ params }, services) {
      return { status: 200, body: { lines: await linesOf(services, await findStatement(services, params)) } };
    },
  }),

  defineRoute({
    method: 'get',
    path: '/operator/statements/{id}/lines.csv',
    summary: "Get the lines of a partner's statement as CSV",
    ...OPERATOR,
    params: byId,
    responses: { 200: CSV },
    handle: async ({ params, response }, services) =>
      sendCsv(services, await findStatement(services, params), response),
  }),

  defineRoute({
    method: 'put',
    path: '/operator/statements/{id}/partner-invoice',
    summary: "Record the partner's invoice for a statement",
    description: 'Payment is due 30 days from its receipt. It can be corrected until the statement is paid.',
    ...OPERATOR,
    params: byId,
    body: partnerInvoiceSchema,
    responses: { 200: operatorStatementSchema },
    problems: ['conflict'],
    handle: async ({ params, body, audit }, services) =>
      reply(services, await recordPartnerInvoice(services, params.id, body, audit)),
  }),

  defineRoute({
    method: 'post',
    path: '/operator/statements/{id}/payment',
    summary: 'Record that a statement has been paid',
    description: "Refused until the partner's invoice is recorded.",
    ...OPERATOR,
    params: byId,
    body: paymentSchema,
    responses: { 200: operatorStatementSchema },
    problems: ['conflict'],
    handle: async ({ params, body, audit }, services) =>
      reply(services, await recordPayment(services, params.id, body, audit)),
  }),

  defineRoute({
    method: 'get',
    path: '/operator/adjustments',
    summary: 'List adjustments',
    ...OPERATOR,
    query: pageQuery.extend({ partner_id: idParameter.optional() }),
    responses: { 200: z.object({ adjustments: z.array(adjustmentSchema), next: nextCursor }) },
    async handle({ query }, { db }) {
      const { rows, next } = await pageOf(db.of(adjustments), given({ partner_id: query.partner_id }), query);
      return { status: 200, body: { adjustments: rows.map(describeAdjustment), next } };
    },
  }),

  defineRoute({
    method: 'post',
    path: '/operator/adjustments',
    summary: "Add to or deduct from a partner's next statement",
    ...OPERATOR,
    body: newAdjustmentSchema,
    responses: { 201: adjustmentSchema },
    async handle({ body, audit }, services) {
      return { status: 201, body: describeAdjustment(await addAdjustment(services, body, audit)) };
    },
  }),

  defineRoute({
    method: 'delete',
    path: '/operator/adjustments/{id}',
    summary: 'Withdraw an adjustment that is on no statement yet',
    ...OPERATOR,
    params: byId,
    responses: { 204: null },
    problems: ['conflict'],
    async handle({ params, audit }, services) {
      await withdrawAdjustment(services, params.id, audit);
      return { status: 204 };
    },
  }),
];
