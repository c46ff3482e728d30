import type { Feature } from './feature.ts';
import { orgsFeature } from './orgs/feature.ts';
import { tokensFeature } from './tokens/feature.ts';

export const FEATURES: Feature[] = [tokensFeature, orgsFeature];
