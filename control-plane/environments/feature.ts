import type { Feature } from '../feature.ts';
import { deployments } from '../migrations/0009-findings.ts';
import { expire } from '../retention/rule.ts';
import { ENVIRONMENT_ROUTES } from './routes.ts';

export const environmentsFeature: Feature = {
  name: 'Environments',
  routes: ENVIRONMENT_ROUTES,
  retention: [expire(deployments, { by: 'ended_at', org: 'org_id', days: 180 })],
};
