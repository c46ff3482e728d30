import type { Feature } from '../feature.ts';
import { federationRules } from '../migrations/0003-credentials.ts';
import { expireWithOrg } from '../retention/with-org.ts';
import { federationRoutes } from './routes.ts';

export const federationFeature: Feature = {
  name: 'Token exchange',
  routes: federationRoutes,
  retention: [expireWithOrg(federationRules)],
};
