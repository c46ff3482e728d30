import type { Feature } from '../feature.ts';
import { getOrg } from './routes.ts';

export const orgsFeature: Feature = { name: 'Organisations', routes: [getOrg] };
