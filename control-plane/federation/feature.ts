import type { Feature } from '../feature.ts';
import { federationRoutes } from './routes.ts';

export const federationFeature: Feature = { name: 'Token exchange', routes: federationRoutes };
