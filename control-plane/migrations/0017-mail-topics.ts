import type { Migration } from '../database/migrate.ts';
import { column, extended, nullable } from '../database/table.ts';
import { mailMessages as firstMessages } from './0006-siem.ts';

export const mailMessages = extended(firstMessages, { topic: nullable(column.string(64)) }, [{ fields: ['topic'] }]);

export const mailTopicsMigration: Migration = { name: '0017-mail-topics', tables: [mailMessages] };
