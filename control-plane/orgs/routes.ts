import { defineRoute } from '../http/route.ts';
import { orgSchema } from './schemas.ts';
import { describeOrg } from './service.ts';

export const getOrg = defineRoute({
  method: 'get',
  path: '/orgs/{slug}',
  summary: 'Get an organisation',
  access: 'member',
  scope: 'orgs:read',
  responses: { 200: orgSchema },
  async handle({ org }, services) {
    return { status: 200, body: await describeOrg(services, org) };
  },
});
