import { Op } from 'sequelize';
import type { Migration } from '../database/migrate.ts';
import { column, extended, nullable } from '../database/table.ts';
import { dataExports as firstExports } from './0012-exports.ts';

export const MISSING_PARTS = [
  'issues',
  'pulls',
  'labels',
  'milestones',
  'releases',
  'wiki',
  'attachments',
  'lfs_objects',
] as const;

/** Something of a repository that the forge may hold and the archive does not. */
export interface MissingPart {
  repository: string;
  part: (typeof MISSING_PARTS)[number];
  detail: string;
}

export const dataExports = extended(firstExports, { missing: nullable(column.json<MissingPart[]>()) });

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
