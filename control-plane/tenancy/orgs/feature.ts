import type { Feature } from '../../platform/feature.ts';
import { getOrg, getSeats, listOrgs, patchOrg, postOrg, postSeats } from './routes.ts';

export const orgsFeature: Feature = {
  name: 'Organisations',
  routes: [getOrg, listOrgs, postOrg, patchOrg, getSeats, postSeats],
};
