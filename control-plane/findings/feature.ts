import type { Feature } from '../feature.ts';
import { commitStatus } from './status.ts';

export const findingsFeature: Feature = { name: 'Findings', routes: [], jobs: [commitStatus] };
