import type { Feature } from '../../platform/feature.ts';
import { samlAnswers } from '../tables.ts';
import { expire } from '../../platform/database/retention.ts';
import { signInPages } from './pages.ts';
import { signInRoutes } from './routes.ts';

export const signInFeature: Feature = {
  name: 'Sign-in',
  routes: signInRoutes,
  pages: signInPages,
  retention: [expire(samlAnswers, { by: 'created_at', org: null, days: 1 })],
};
