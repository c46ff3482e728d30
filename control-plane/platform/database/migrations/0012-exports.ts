import type { Migration } from './migration.ts';
import { column, nullable, table } from '../table.ts';

export const dataExports = table(
  'exports',
  {
    id: column.id(),
    org_id: column.integer(),
    kind: column.string(16),
    package_types: nullable(column.json()),
    status: column.string(16),
    progress: nullable(column.json()),
    error: nullable(column.text()),
    folder: nullable(column.string()),
    file_name: nullable(column.string()),
    size: nullable(column.integer()),
    sha256: nullable(column.string(64)),
    keyid: nullable(column.string(64)),
    created_by: column.string(),
    user_id: nullable(column.integer()),
    created_at: column.time(),
    finished_at: nullable(column.time()),
    expires_at: nullable(column.time()),
  },
  [{ fields: ['org_id', 'id'] }, { fields: ['org_id', 'finished_at'] }],
);

export const exportsMigration: Migration = { name: '0012-exports', tables: [dataExports] };
