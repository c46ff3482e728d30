import { Op } from 'sequelize';
import { accessEvents } from '../tables.ts';
import type { Source } from '../../platform/database/event-source.ts';
import { presentAccessEvent } from './event.ts';

export const accessSource: Source = {
  name: 'access',
  isTakenBy: ({ include_access_log }) => include_access_log,

  async end({ db }, org_id) {
    return (await db.of(accessEvents).find({ org_id }, { order: [['id', 'DESC']] }))?.id ?? 0;
  },

  async eventsAfter({ db }, org_id, position, limit) {
    const rows = await db
      .of(accessEvents)
      .findAll({ org_id, id: { [Op.gt]: position } }, { order: [['id', 'ASC']], limit });
    return rows.map((row) => ({
      position: row.id,
      id: row.id,
      action: `registry.access.${row.action}`,
      actor: row.actor_login === null ? 'anonymous' : `${row.actor_type}:${row.actor_login}`,
      fields_json: JSON.stringify(presentAccessEvent(row)),
      created_at: new Date(row.occurred_ms),
      hash_chain: null,
    }));
  },
};
