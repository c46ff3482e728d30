import { notFound } from '../../platform/http/problems.ts';
import { defineRoute } from '../../platform/http/route.ts';
import { tenantBySlug } from '../../tenancy/index.ts';
import { accessPageSchema, accessQuery, operatorAccessQuery } from './schemas.ts';
import { listAccessEvents, pseudonymised } from './service.ts';

export const listAccessLog = defineRoute({
  method: 'get',
  path: '/orgs/{slug}/access-log',
  summary: "List the requests to an organisation's registry, newest first",
  description: 'A page holds 500 events unless "limit" asks for fewer.',
  access: 'owner',
  scope: 'audit:read',
  query: accessQuery,
  responses: { 200: accessPageSchema },
  async handle({ org, query }, services) {
    return { status: 200, body: await listAccessEvents(services, org.id, query) };
  },
});

export const listAccessLogForOperator = defineRoute({
  method: 'get',
  path: '/operator/access-log',
  summary: "List the requests to an organisation's registry, with logins and addresses as pseudonyms",
  access: 'operator',
  scope: '*',
  query: operatorAccessQuery,
  responses: { 200: accessPageSchema },
  problems: ['not-found'],
  async handle({ query: { org: slug, ...query } }, services) {
    const org = await tenantBySlug(services, slug);
    if (!org) throw notFound('organisation');
    const { events, next } = await listAccessEvents(services, org.id, query);
    return { status: 200, body: { events: events.map((event) => pseudonymised(services, org.id, event)), next } };
  },
});
