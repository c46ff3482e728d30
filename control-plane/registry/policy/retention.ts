import { registryScans } from '../tables.ts';
import { expire, type RetentionRule } from '../../platform/database/retention.ts';
import { expireWithOrg } from '../../tenancy/index.ts';
import { storedPolicy } from './policies.ts';

/** A result is renewed when it is used, so an old one is unused. Any but a clean one is what keeps its file refused. */
const unused = expire(registryScans, { by: 'scanned_at', org: 'org_id', where: { status: 'clean' } });

export const SCAN_RETENTION: RetentionRule[] = [
  {
    ...unused,
    async deleteBatch(services, orgId, before) {
      // There a file without a result would be refused until it had been scanned again.
      const isNeeded = orgId === null || (await storedPolicy(services, orgId)).settings.pending_refused === 'enforce';
      return isNeeded ? 0 : unused.deleteBatch(services, orgId, before);
    },
  },
  expireWithOrg(registryScans),
];
