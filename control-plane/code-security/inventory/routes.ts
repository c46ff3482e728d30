import { z } from 'zod';
import { nextCursor } from '../../platform/http/paging.ts';
import { defineRoute } from '../../platform/http/route.ts';
import { usageQuery, usageSchema } from './schemas.ts';
import { listUsages } from './service.ts';

export const INVENTORY_ROUTES = [
  defineRoute({
    method: 'get',
    path: '/orgs/{slug}/components/usages',
    summary: 'List where components are used',
    description:
      'Newest first, with uses that ended in the last 180 days. A member gets those of the repositories that they can see.',
    access: 'member',
    scope: 'findings:read',
    query: usageQuery,
    responses: { 200: z.object({ usages: z.array(usageSchema), next: nextCursor }) },
    async handle(call, services) {
      return { status: 200, body: await listUsages(services, call, call.query) };
    },
  }),
];
