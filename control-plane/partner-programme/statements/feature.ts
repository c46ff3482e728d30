import type { Feature } from '../../platform/feature.ts';
import { operatorRoutes } from './operator-routes.ts';
import { routes } from './routes.ts';

export const statementsFeature: Feature = {
  name: 'Statements',
  description: "Partners' monthly margin statements, and their settlement.",
  routes: [...routes, ...operatorRoutes],
};
