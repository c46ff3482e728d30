import { every } from '../../platform/core/timers.ts';
import { SECOND_MS } from '../../platform/core/clock.ts';
import { isDatabaseOutage } from '../../platform/database/database.ts';
import type { Feature } from '../../platform/feature.ts';
import { orgs } from '../../tenancy/index.ts';
import { sweepHeld } from './holding.ts';
import { reloadPolicies } from './policies.ts';
import { SCAN_RETENTION } from './retention.ts';
import { REGISTRY_POLICY_ROUTES } from './routes.ts';
import { scanJob } from './scans.ts';
import { backfillJob, backfillVersion } from './backfill.ts';

const RELOAD_MS = 2 * SECOND_MS;

export const registryPolicyFeature: Feature = {
  name: 'Registry policy',
  routes: REGISTRY_POLICY_ROUTES,
  jobs: [scanJob, backfillJob],
  retention: SCAN_RETENTION,

  onForgeEvent: {
    async package({ package: { owner, ...version } }, services) {
      if (await services.db.of(orgs).find({ id: owner.id })) await backfillVersion(services, owner.id, version);
    },
  },

  async start(services) {
    await sweepHeld(services);
    await reloadPolicies(services).catch((error: unknown) => {
      if (!isDatabaseOutage(error)) throw error;
    });
    // Follows other replicas. While the database is down, the last copy holds.
    const stop = every(RELOAD_MS, () =>
      reloadPolicies(services).catch((err: unknown) => services.log.debug({ err }, 'cannot reload registry policies')),
    );
    return async () => void stop();
  },
};
