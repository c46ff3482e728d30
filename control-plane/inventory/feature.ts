import type { Feature } from '../feature.ts';
import { componentUsages } from '../migrations/0009-findings.ts';
import { expire } from '../retention/rule.ts';
import { INVENTORY_ROUTES } from './routes.ts';

export const inventoryFeature: Feature = {
  name: 'Inventory',
  routes: INVENTORY_ROUTES,
  retention: [expire(componentUsages, { by: 'removed_at', org: 'org_id', days: 180 })],
};
