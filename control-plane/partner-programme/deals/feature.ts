import type { Feature } from '../../platform/feature.ts';
import { operatorRoutes } from './operator-routes.ts';
import { routes } from './routes.ts';

export const dealsFeature: Feature = {
  name: 'Deals',
  description: 'Partners register deals, and the operator decides them.',
  routes: [...routes, ...operatorRoutes],
};
