import type { Feature } from '../feature.ts';
import { routes } from './routes.ts';

export const partnersFeature: Feature = {
  name: 'Partners',
  description: 'Resellers, their users and the price lists.',
  routes,
};
