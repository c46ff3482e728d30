import { recordAudit, SYSTEM_ACTOR } from '../../tenancy/index.ts';
import type { Audit } from '../../platform/http/route.ts';
import { partnerLock } from '../tables.ts';
import type { Services } from '../../platform/services.ts';

/**
 * A transaction during which no other partner matter changes. Conflicts span partners, so no narrower lock would do,
 * and these changes queue for the operator's audit chain in any case.
 */
export async function withPartnerLock<Result>({ db }: Services, work: () => Promise<Result>): Promise<Result> {
  const lockRows = db.of(partnerLock);
  if (!(await lockRows.count({ id: 1 }))) await lockRows.createAll([{ id: 1 }], { ignoreDuplicates: true });
  return db.transaction(async () => {
    await lockRows.lock({ id: 1 });
    return work();
  });
}

/** For what happens without a caller. Partner matters go to the operator's chain, which is the default. */
export function systemAudit(services: Services, orgId: number | null = null): Audit {
  return (action, fields) => recordAudit(services, { orgId, actor: SYSTEM_ACTOR, action, fields });
}
