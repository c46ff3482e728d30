import { partnerOf } from './service.ts';
import type { Feature } from '../../platform/feature.ts';
import { routes } from './routes.ts';

export const partnersFeature: Feature = {
  name: 'Partners',
  isPartnerUser: async (services, principal) => (await partnerOf(services, principal)) !== undefined,
  description: 'Resellers, their users and the price lists.',
  routes,
};
