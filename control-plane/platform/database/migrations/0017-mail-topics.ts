import type { Migration } from './migration.ts';
import { column, extended, nullable } from '../table.ts';
import { mailMessages as firstMessages } from './0006-siem.ts';

const mailMessages = extended(firstMessages, { topic: nullable(column.string(64)) }, [{ fields: ['topic'] }]);

export const mailTopicsMigration: Migration = { name: '0017-mail-topics', tables: [mailMessages] };
