import type { Feature } from '../feature.ts';
import { consolePages } from './pages.ts';

export const consoleFeature: Feature = { name: 'Console', routes: [], pages: consolePages };
