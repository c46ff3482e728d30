import { Op } from 'sequelize';
import type { Where } from './rows.ts';
import type { RowOf, Table } from './table.ts';
import type { Services } from '../services.ts';

export const BATCH_SIZE = 500;

export interface RetentionRule {
  /** Its count's name in the job's result. */
  name: string;
  /** How long rows are kept. Default: the organisation's retention period, or the operator's. */
  days?: number;
  isByOrg: boolean;
  /** Deletes some of what is older than `before`, and gives how many. It is called in a transaction, until it gives 0. */
  deleteBatch(services: Services, orgId: number | null, before: Date): Promise<number>;
}

type ColumnOf<Of extends Table> = keyof RowOf<Of> & string;

export interface Expiry<Of extends Table> {
  /** The time from which a row's age counts. A row where it is null is kept. Index it after the organisation. */
  by: ColumnOf<Of>;
  /** The column with the organisation's id, whose legal hold protects the row. Null if the table has none. */
  org: ColumnOf<Of> | null;
  days?: number;
  /** Only rows that also match this. */
  where?: Where<Of>;
}

/** For the `retention` of a feature: `expire(pushEvents, { by: 'created_at', org: 'org_id' })`. */
export function expire<Of extends Table & { columns: { id: unknown } }>(
  table: Of,
  { by, org, days, where = {} }: Expiry<Of>,
): RetentionRule {
  return {
    name: table.name,
    days,
    isByOrg: org !== null,
    async deleteBatch({ db }, orgId, before) {
      const expired = { [by]: { [Op.lt]: before }, ...(org !== null && { [org]: orgId }) };
      const { model } = db.of(table);
      const query = { where: { [Op.and]: [expired, where] }, attributes: ['id'], limit: BATCH_SIZE, raw: true };
      const ids = (await model.findAll(query)).map((row) => Reflect.get(row, 'id') as unknown);
      return ids.length && model.destroy({ where: { id: ids } });
    },
  };
}
