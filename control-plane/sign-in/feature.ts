import type { Feature } from '../feature.ts';
import { samlAnswers } from '../migrations/0013-console.ts';
import { expire } from '../retention/rule.ts';
import { signInPages } from './pages.ts';
import { signInRoutes } from './routes.ts';

export const signInFeature: Feature = {
  name: 'Sign-in',
  routes: signInRoutes,
  pages: signInPages,
  retention: [expire(samlAnswers, { by: 'created_at', org: null, days: 1 })],
};
