import type { Migration } from '../database/migrate.ts';
import { column, extended, nullable } from '../database/table.ts';
import { accessEvents as firstAccessEvents } from './0007-access-log.ts';

/** Filters compare `name` and `version`, which are in lower case. These are shown instead, where there are capitals. */
export const accessEvents = extended(firstAccessEvents, {
  shown_name: nullable(column.string()),
  shown_version: nullable(column.string()),
});

export const accessSpellingMigration: Migration = { name: '0014-access-spelling', tables: [accessEvents] };
