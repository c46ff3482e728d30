import type { Feature } from '../../platform/feature.ts';
import { sessionRoutes } from './routes.ts';

export const sessionsFeature: Feature = {
  name: 'Sessions',
  description: "The console's cookie stands in for a token on every route that its holder may call.",
  routes: sessionRoutes,
};
