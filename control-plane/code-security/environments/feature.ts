import type { Feature } from '../../platform/feature.ts';
import { deployments } from '../tables.ts';
import { expire } from '../../platform/database/retention.ts';
import { ENVIRONMENT_ROUTES } from './routes.ts';

export const environmentsFeature: Feature = {
  name: 'Environments',
  routes: ENVIRONMENT_ROUTES,
  retention: [expire(deployments, { by: 'ended_at', org: 'org_id', days: 180 })],
};
