import type { Feature } from '../../platform/feature.ts';
import { oauthClients } from '../tables.ts';
import { expire } from '../../platform/database/retention.ts';
import { oauthRoutes } from './routes.ts';

export const oauthFeature: Feature = {
  name: 'OAuth clients',
  routes: oauthRoutes,
  retention: [expire(oauthClients, { by: 'expires_at', org: 'org_id', days: 30 })],
};
