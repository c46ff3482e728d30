import { column, nullable, table } from '../platform/database/table.ts';

export const EXPORT_KINDS = ['data', 'packages'] as const;

export const EXPORT_STAGES = ['repositories', 'packages', 'logs', 'signing'] as const;

export interface ExportProgress {
  stage: (typeof EXPORT_STAGES)[number];
  done: number;
  total: number;
  bytes: number;
}

export const dataExports = table(
  'exports',
  {
    id: column.id(),
    org_id: column.integer(),
    kind: column.string<(typeof EXPORT_KINDS)[number]>(16),
    package_types: nullable(column.json<string[]>()),
    status: column.string<'queued' | 'running' | 'ready' | 'failed'>(16),
    progress: nullable(column.json<ExportProgress>()),
    error: nullable(column.text()),
    /** Below the exports folder. Each attempt has its own, so one that lost its lease cannot spoil the next. */
    folder: nullable(column.string()),
    file_name: nullable(column.string()),
    size: nullable(column.integer()),
    sha256: nullable(column.string(64)),
    keyid: nullable(column.string(64)),
    created_by: column.string(),
    /** Null when no person started it. */
    user_id: nullable(column.integer()),
    created_at: column.time(),
    finished_at: nullable(column.time()),
    expires_at: nullable(column.time()),
    missing: nullable(column.json<MissingPart[]>()),
  },
  [{ fields: ['org_id', 'id'] }, { fields: ['org_id', 'finished_at'] }],
);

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
