import type { Feature } from '../feature.ts';
import { tokenRoutes } from './routes.ts';

export const tokensFeature: Feature = { name: 'Tokens', routes: tokenRoutes };
