import type { Migration } from './migration.ts';
import { column, extended, nullable } from '../table.ts';
import { accessEvents as firstAccessEvents } from './0007-access-log.ts';

const accessEvents = extended(firstAccessEvents, {
  shown_name: nullable(column.string()),
  shown_version: nullable(column.string()),
});

export const accessSpellingMigration: Migration = { name: '0014-access-spelling', tables: [accessEvents] };
