import type { Feature } from '../../platform/feature.ts';
import { componentUsages } from '../tables.ts';
import { expire } from '../../platform/database/retention.ts';
import { INVENTORY_ROUTES } from './routes.ts';

export const inventoryFeature: Feature = {
  name: 'Inventory',
  routes: INVENTORY_ROUTES,
  retention: [expire(componentUsages, { by: 'removed_at', org: 'org_id', days: 180 })],
};
