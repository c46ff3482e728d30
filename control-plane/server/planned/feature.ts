import type { Feature } from '../../platform/feature.ts';
import { PLANNED_ROUTES } from './routes.ts';

export const plannedFeature: Feature = {
  name: 'Planned',
  description: 'Phase 2: these answer 501 to every caller, and their bodies are not settled.',
  routes: PLANNED_ROUTES,
};
