import { Op } from 'sequelize';
import { auditChains, auditEvents } from '../../tenancy/index.ts';
import type { Source } from '../../platform/database/event-source.ts';

/** A chain's writers already take turns, so its sequence is the order of commits. */
export const auditSource: Source = {
  name: 'audit',
  isTakenBy: () => true,
  end: async ({ db }, orgId) => (await db.of(auditChains).find({ id: orgId }))?.sequence ?? 0,
  async eventsAfter({ db }, orgId, position, limit) {
    const events = await db
      .of(auditEvents)
      .findAll({ chain_id: orgId, sequence: { [Op.gt]: position } }, { order: [['sequence', 'ASC']], limit });
    return events.map((event) => {
      const { chain_id, sequence, previous_hash, hash } = event;
      return { ...event, position: sequence, hash_chain: { chain_id, sequence, previous_hash, hash } };
    });
  },
};
