import { setImmediate as nextTurn } from 'node:timers/promises';
import { DAY_MS, later } from '../../platform/core/clock.ts';
import { LoggableError } from '../../platform/core/log.ts';
import { summaryOf } from '../../platform/jobs/kind.ts';
import { orgs } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import type { RetentionRule } from '../../platform/database/retention.ts';

/** The least that an owner can choose. A smaller number in the database must not get us to erase recent history. */
const SHORTEST_RETENTION_DAYS = 90;

/**
 * Deletes what has expired, and gives the count for each rule. A deleted organisation keeps the period and the hold
 * that it last had. Trouble with one organisation or table does not stop the others, and is thrown at the end.
 */
export async function applyRetention(
  services: Services,
  rules: RetentionRule[],
  signal: AbortSignal,
): Promise<Record<string, number>> {
  const orgIds = (await services.db.of(orgs).findAll({ legal_hold: false })).map(({ id }) => id);
  const deleted: Record<string, number> = {};
  const errors: unknown[] = [];
  for (const rule of rules) {
    deleted[rule.name] ??= 0;
    for (const orgId of rule.isByOrg ? [null, ...orgIds] : [null]) {
      for (let count = 1; count > 0; deleted[rule.name]! += count) {
        await nextTurn();
        signal.throwIfAborted();
        count = await deleteBatch(services, rule, orgId).catch((err: unknown) => {
          services.log.warn({ err, rule: rule.name, org: orgId }, 'retention could not delete');
          errors.push(err);
          return 0;
        });
      }
    }
  }
  if (errors.length > 1) throw new LoggableError(`${summaryOf(errors[0])}, and ${errors.length - 1} more in the log`);
  if (errors.length > 0) throw errors[0];
  return deleted;
}

/** The organisation's row is locked for each batch, so nothing goes once a hold or a longer period has been confirmed. */
function deleteBatch(services: Services, rule: RetentionRule, orgId: number | null): Promise<number> {
  const { db, clock, settings } = services;
  return db.transaction(async () => {
    let days = settings.FORGEWARD_OPERATOR_RETENTION_DAYS;
    if (orgId !== null) {
      const org = await db.of(orgs).lock({ id: orgId });
      if (!org || org.legal_hold) return 0;
      days = Math.max(org.retention_days, SHORTEST_RETENTION_DAYS);
    }
    return rule.deleteBatch(services, orgId, later(clock.now(), -(rule.days ?? days) * DAY_MS));
  });
}
