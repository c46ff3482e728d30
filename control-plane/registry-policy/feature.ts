import { SECOND_MS } from '../core/clock.ts';
import type { Feature } from '../feature.ts';
import { orgs } from '../migrations/0001-core.ts';
import { gateDownload } from './downloads.ts';
import { sweepHeld } from './holding.ts';
import { mayMount } from './mounts.ts';
import { activePolicies, reloadPolicies } from './policies.ts';
import { REGISTRY_POLICY_ROUTES } from './routes.ts';
import { scanJob } from './scans.ts';
import { surveyJob, surveyVersion } from './survey.ts';
import { gateDeletion, gateUpload } from './uploads.ts';

const RELOAD_MS = 2 * SECOND_MS;

export const registryPolicyFeature: Feature = {
  name: 'Registry policy',
  routes: REGISTRY_POLICY_ROUTES,
  jobs: [scanJob, surveyJob],

  registryGate: (services) => (passage) => {
    const policy = activePolicies(services).get(passage.org.id);
    const { action, subject } = passage.asked;
    if (policy && action === 'download') return gateDownload(services, passage, policy);
    if (policy && action === 'delete') return gateDeletion(services, passage);
    if (policy && action === 'upload' && subject !== 'blob-upload') return gateUpload(services, passage, policy);
    return passage.forward();
  },
  mayMount,

  onForgeEvent: {
    async package({ package: { owner, ...version } }, services) {
      if (await services.db.of(orgs).find({ id: owner.id })) await surveyVersion(services, owner.id, version);
    },
  },

  async start(services) {
    await Promise.all([reloadPolicies(services), sweepHeld(services)]);
    // Follows other replicas. While the database is down, the last copy holds.
    const timer = setInterval(() => {
      reloadPolicies(services).catch((err: unknown) => services.log.debug({ err }, 'cannot reload registry policies'));
    }, RELOAD_MS);
    return async () => clearInterval(timer);
  },
};
