import { auditSource } from '../audit/siem-source.ts';
import { siemForwarding, wakeSiemEndpoints } from './forwarding.ts';
import type { Feature } from '../feature.ts';
import { siemEndpoints } from '../migrations/0006-siem.ts';
import { expireWithOrg } from '../retention/with-org.ts';
import { siemRoutes } from './routes.ts';

export const siemFeature: Feature = {
  name: 'SIEM',
  siemSource: auditSource,
  onAuditEvent: (services, orgId) => wakeSiemEndpoints(services, orgId, auditSource),
  description: "An organisation's audit and registry access events, sent signed, in order and at least once.",
  routes: siemRoutes,
  jobs: [siemForwarding],
  retention: [expireWithOrg(siemEndpoints)],
};
