import type { Feature } from '../feature.ts';
import { tokens } from '../migrations/0001-core.ts';
import { credentialOrigins } from '../migrations/0019-makers.ts';
import { expire } from '../retention/rule.ts';
import { tokenRoutes } from './routes.ts';

export const tokensFeature: Feature = {
  name: 'Tokens',
  routes: tokenRoutes,
  retention: [
    expire(tokens, { by: 'expires_at', org: 'org_id', days: 30 }),
    // A maker may last a year longer than what it minted, and the line through that must hold.
    expire(credentialOrigins, { by: 'expires_at', org: null, days: 400 }),
  ],
};
