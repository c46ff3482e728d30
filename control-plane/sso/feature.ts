import type { Feature } from '../feature.ts';
import { ssoRoutes } from './routes.ts';

export const ssoFeature: Feature = { name: 'Single sign-on', routes: ssoRoutes };
