import type { Feature } from '../../platform/feature.ts';
import { federationRules } from '../tables.ts';
import { expireWithOrg } from '../../tenancy/index.ts';
import { federationRoutes } from './routes.ts';

export const federationFeature: Feature = {
  name: 'Token exchange',
  routes: federationRoutes,
  retention: [expireWithOrg(federationRules)],
};
