import type { Feature } from '../platform/feature.ts';
import { consolePages } from './pages.ts';

export const consoleFeature: Feature = { name: 'Console', routes: [], pages: consolePages };
