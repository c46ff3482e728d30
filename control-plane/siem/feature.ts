import type { Feature } from '../feature.ts';
import { siemEndpoints } from '../migrations/0006-siem.ts';
import { expireWithOrg } from '../retention/rule.ts';
import { siemForwarding } from './forwarding.ts';
import { siemRoutes } from './routes.ts';

export const siemFeature: Feature = {
  name: 'SIEM',
  description: "An organisation's audit and registry access events, sent signed, in order and at least once.",
  routes: siemRoutes,
  jobs: [siemForwarding],
  retention: [expireWithOrg(siemEndpoints)],
};
