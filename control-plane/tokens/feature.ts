import type { Feature } from '../feature.ts';
import { currentUser } from './routes.ts';

export const tokensFeature: Feature = { name: 'Tokens', routes: [currentUser] };
