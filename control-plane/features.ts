import { accessLogFeature } from './access-log/feature.ts';
import { auditFeature } from './audit/feature.ts';
import { consoleFeature } from './console/feature.ts';
import { billingFeature } from './billing/feature.ts';
import { customersFeature } from './customers/feature.ts';
import { dealsFeature } from './deals/feature.ts';
import { environmentsFeature } from './environments/feature.ts';
import { exceptionsFeature } from './exceptions/feature.ts';
import { exportsFeature } from './exports/feature.ts';
import type { Feature } from './feature.ts';
import { federationFeature } from './federation/feature.ts';
import { intakeFeature } from './intake/feature.ts';
import { findingsFeature } from './findings/feature.ts';
import { inventoryFeature } from './inventory/feature.ts';
import { jobsFeature } from './jobs/feature.ts';
import { mailFeature } from './mail/feature.ts';
import { oauthFeature } from './oauth/feature.ts';
import { openApiFeature } from './openapi/feature.ts';
import { orgsFeature } from './orgs/feature.ts';
import { overviewFeature } from './overview/feature.ts';
import { partnersFeature } from './partners/feature.ts';
import { plannedFeature } from './planned/feature.ts';
import { pushProtectionFeature } from './push-protection/feature.ts';
import { scansFeature } from './scans/feature.ts';
import { siemFeature } from './siem/feature.ts';
import { registryPolicyFeature } from './registry-policy/feature.ts';
import { registryFeature } from './registry/feature.ts';
import { sessionsFeature } from './sessions/feature.ts';
import { signInFeature } from './sign-in/feature.ts';
import { ssoFeature } from './sso/feature.ts';
import { statementsFeature } from './statements/feature.ts';
import { tokensFeature } from './tokens/feature.ts';
import { webhooksFeature } from './webhooks/feature.ts';

export const FEATURES: Feature[] = [
  tokensFeature,
  oauthFeature,
  federationFeature,
  ssoFeature,
  sessionsFeature,
  signInFeature,
  orgsFeature,
  overviewFeature,
  auditFeature,
  siemFeature,
  jobsFeature,
  mailFeature,
  pushProtectionFeature,
  exceptionsFeature,
  registryFeature,
  accessLogFeature,
  registryPolicyFeature,
  intakeFeature(() => FEATURES),
  findingsFeature,
  scansFeature,
  webhooksFeature,
  inventoryFeature,
  environmentsFeature,
  partnersFeature,
  dealsFeature,
  customersFeature,
  billingFeature,
  statementsFeature,
  exportsFeature,
  openApiFeature(() => FEATURES),
  consoleFeature,
  plannedFeature,
];
