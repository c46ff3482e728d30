import type { Feature } from '../feature.ts';
import { tokens } from '../migrations/0001-core.ts';
import { expire } from '../retention/rule.ts';
import { tokenRoutes } from './routes.ts';

export const tokensFeature: Feature = {
  name: 'Tokens',
  routes: tokenRoutes,
  retention: [expire(tokens, { by: 'expires_at', org: 'org_id', days: 30 })],
};
