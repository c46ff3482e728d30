import type { Feature } from '../feature.ts';
import { ssoProviders } from '../migrations/0003-credentials.ts';
import { expireWithOrg } from '../retention/rule.ts';
import { ssoRoutes } from './routes.ts';

export const ssoFeature: Feature = {
  name: 'Single sign-on',
  routes: ssoRoutes,
  retention: [expireWithOrg(ssoProviders)],
};
