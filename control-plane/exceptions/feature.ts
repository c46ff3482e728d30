import type { Feature } from '../feature.ts';
import { exceptionRequests } from '../migrations/0013-console.ts';
import { expire } from '../retention/rule.ts';
import { exceptionRoutes } from './routes.ts';

export const exceptionsFeature: Feature = {
  name: 'Push exceptions',
  description: 'A developer whose push was rejected asks, and an owner decides.',
  routes: exceptionRoutes,
  retention: [expire(exceptionRequests, { by: 'created_at', org: 'org_id' })],
};
