import { auditFeature } from './audit/feature.ts';
import type { Feature } from './feature.ts';
import { jobsFeature } from './jobs/feature.ts';
import { openApiFeature } from './openapi/feature.ts';
import { orgsFeature } from './orgs/feature.ts';
import { plannedFeature } from './planned/feature.ts';
import { pushProtectionFeature } from './push-protection/feature.ts';
import { tokensFeature } from './tokens/feature.ts';

export const FEATURES: Feature[] = [
  tokensFeature,
  orgsFeature,
  auditFeature,
  jobsFeature,
  pushProtectionFeature,
  openApiFeature(() => FEATURES),
  plannedFeature,
];
