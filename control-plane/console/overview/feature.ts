import type { Feature } from '../../platform/feature.ts';
import { overviewRoutes } from './routes.ts';

export const overviewFeature: Feature = { name: 'Overview', routes: overviewRoutes };
