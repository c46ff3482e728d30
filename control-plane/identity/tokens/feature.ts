import type { Feature } from '../../platform/feature.ts';
import { credentialOrigins, tokens } from '../tables.ts';
import { expire } from '../../platform/database/retention.ts';
import { tokenRoutes } from './routes.ts';

export const tokensFeature: Feature = {
  name: 'Tokens',
  routes: tokenRoutes,
  onOrgDeleted: async ({ db, clock }, org_id) => ({
    revoked_tokens: await db.of(tokens).update({ org_id, revoked_at: null }, { revoked_at: clock.now() }),
  }),
  retention: [
    expire(tokens, { by: 'expires_at', org: 'org_id', days: 30 }),
    // A maker may last a year longer than what it minted, and the line through that must hold.
    expire(credentialOrigins, { by: 'expires_at', org: null, days: 400 }),
  ],
};
