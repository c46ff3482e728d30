import { z } from 'zod';
import { nextCursor, pageOf, pageQuery } from '../../platform/http/paging.ts';
import { defineRoute } from '../../platform/http/route.ts';
import { statements } from '../tables.ts';
import { byId, PARTNER_READS } from '../partners/access.ts';
import { CSV, linesOf, sendCsv } from './lines.ts';
import { linesSchema, statementDetailsSchema, statementSchema } from './schemas.ts';
import { describeStatement, detailsOf, findStatement } from './service.ts';

export const routes = [
  defineRoute({
    method: 'get',
    path: '/partner/statements',
    summary: 'List your statements, newest period first',
    ...PARTNER_READS,
    query: pageQuery,
    responses: { 200: z.object({ statements: z.array(statementSchema), next: nextCursor }) },
    async handle({ guarded: partner, query }, { db }) {
      // A partner's statements are made in the order of their months, so ids order them too.
      const { rows, next } = await pageOf(db.of(statements), { partner_id: partner.id }, query, null);
      return { status: 200, body: { statements: rows.map(describeStatement), next } };
    },
  }),

  defineRoute({
    method: 'get',
    path: '/partner/statements/{id}',
    summary: 'Get a statement, with its due date',
    ...PARTNER_READS,
    params: byId,
    responses: { 200: statementDetailsSchema },
    async handle({ guarded: partner, params }, services) {
      return { status: 200, body: detailsOf(await findStatement(services, { ...params, partner_id: partner.id })) };
    },
  }),

  defineRoute({
    method: 'get',
    path: '/partner/statements/{id}/lines',
    summary: "Get a statement's lines",
    ...PARTNER_READS,
    params: byId,
    responses: { 200: linesSchema },
    async handle({ guarded: partner, params }, services) {
      const statement = await findStatement(services, { ...params, partner_id: partner.id });
      return { status: 200, body: { lines: await linesOf(services, statement) } };
    },
  }),

  defineRoute({
    method: 'get',
    path: '/partner/statements/{id}/lines.csv',
    summary: "Get a statement's lines as CSV",
    ...PARTNER_READS,
    params: byId,
    responses: { 200: CSV },
    handle: async ({ guarded: partner, params, response }, services) =>
      sendCsv(services, await findStatement(services, { ...params, partner_id: partner.id }), response),
  }),
];
