import { Op } from 'sequelize';
import type { Table } from '../../platform/database/table.ts';
import { orgs } from '../tables.ts';
import type { RetentionRule } from '../../platform/database/retention.ts';

/** For an organisation's settings, which have no age of their own: they go 30 days after the forge deleted it. */
export function expireWithOrg(table: Table & { columns: { org_id: unknown } }): RetentionRule {
  return {
    name: table.name,
    days: 30,
    isByOrg: true,
    async deleteBatch({ db }, orgId, before) {
      const isGone = orgId !== null && (await db.of(orgs).count({ id: orgId, deleted_at: { [Op.lt]: before } }));
      return isGone ? db.of(table).model.destroy({ where: { org_id: orgId } }) : 0;
    },
  };
}
