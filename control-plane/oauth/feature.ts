import type { Feature } from '../feature.ts';
import { oauthClients } from '../migrations/0003-credentials.ts';
import { expire } from '../retention/rule.ts';
import { oauthRoutes } from './routes.ts';

export const oauthFeature: Feature = {
  name: 'OAuth clients',
  routes: oauthRoutes,
  retention: [expire(oauthClients, { by: 'expires_at', org: 'org_id', days: 30 })],
};
