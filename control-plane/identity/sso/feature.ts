import { ssoProviderOf } from './service.ts';
import type { Feature } from '../../platform/feature.ts';
import { ssoProviders } from '../tables.ts';
import { expireWithOrg } from '../../tenancy/index.ts';
import { ssoRoutes } from './routes.ts';

export const ssoFeature: Feature = {
  name: 'Single sign-on',
  hasSingleSignOn: async (services, orgId) => (await ssoProviderOf(services, orgId)) !== undefined,
  routes: ssoRoutes,
  retention: [expireWithOrg(ssoProviders)],
};
