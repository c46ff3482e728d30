import { Op } from 'sequelize';
import { LoggableError } from '../../platform/core/log.ts';
import { auditEvents } from '../tables.ts';
import { BATCH_SIZE, type RetentionRule } from '../../platform/database/retention.ts';
import { BEFORE_FIRST_EVENT, eventsAfter, flawOf } from './chain.ts';
import { readCheckpoint, writeCheckpoint } from './checkpoints.ts';
import { OPERATOR_CHAIN } from './record.ts';
import { sealChain } from './seal.ts';

/**
 * Deletes from the start of a chain only, and only what verifies: otherwise whoever backdated an event would have us
 * remove it and vouch for the gap.
 */
export const auditRetention: RetentionRule = {
  name: auditEvents.name,
  isByOrg: true,
  async deleteBatch(services, orgId, before) {
    const chainId = orgId ?? OPERATOR_CHAIN;
    // A process may have ended between an event's commit and its checkpoint.
    await sealChain(services, chainId);
    const start = (await readCheckpoint(services, chainId, 'start')) ?? BEFORE_FIRST_EVENT;
    const end = await readCheckpoint(services, chainId, 'end');
    const broken = (detail: string): Error => new LoggableError(`audit chain ${chainId} is broken: ${detail}`);

    let last = start;
    for await (const event of eventsAfter(services, chainId, start.sequence)) {
      if (event.created_at >= before) break;
      const flaw = flawOf(services.keyring, event, last);
      if (flaw) throw broken(flaw.detail);
      if (event.sequence === end?.sequence && event.hash !== end.hash)
        throw broken(`event ${event.sequence} is not the one in the checkpoint`);
      last = event;
      if (last.sequence - start.sequence === BATCH_SIZE) break;
    }
    if (last !== start) await writeCheckpoint(services, chainId, 'start', last);
    const expired = { chain_id: chainId, sequence: { [Op.lte]: last.sequence }, created_at: { [Op.lt]: before } };
    return services.db.of(auditEvents).delete(expired);
  },
};
