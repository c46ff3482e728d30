import type { Feature } from '../feature.ts';
import { oauthRoutes } from './routes.ts';

export const oauthFeature: Feature = { name: 'OAuth clients', routes: oauthRoutes };
