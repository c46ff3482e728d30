import { ssoProviderOf } from './service.ts';
import type { Feature } from '../feature.ts';
import { ssoProviders } from '../migrations/0003-credentials.ts';
import { expireWithOrg } from '../retention/with-org.ts';
import { ssoRoutes } from './routes.ts';

export const ssoFeature: Feature = {
  name: 'Single sign-on',
  hasSingleSignOn: async (services, orgId) => (await ssoProviderOf(services, orgId)) !== undefined,
  routes: ssoRoutes,
  retention: [expireWithOrg(ssoProviders)],
};
