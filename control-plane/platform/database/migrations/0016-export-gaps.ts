import { Op } from 'sequelize';
import type { Migration } from './migration.ts';
import { column, extended, nullable } from '../table.ts';
import { dataExports as firstExports } from './0012-exports.ts';

const dataExports = extended(firstExports, { missing: nullable(column.json()) });

export const exportGapsMigration: Migration = {
  name: '0016-export-gaps',
  tables: [dataExports],
  /** Git's own words, which these errors quote, can name the forge's inner address. */
  async data(database) {
    const rows = database.of(dataExports);
    for (const { id, error } of await rows.findAll({ error: { [Op.like]: '%git failed: %' } })) {
      await rows.update({ id }, { error: error!.replace(/git failed: .*/s, 'git failed') });
    }
  },
};
