import type { Feature } from './feature.ts';
import { tokensFeature } from './tokens/feature.ts';

export const FEATURES: Feature[] = [tokensFeature];
