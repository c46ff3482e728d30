import type { Migration } from './migration.ts';
import { column, nullable, primaryKey, table, withDefault } from '../table.ts';

const scannerSettings = table(
  'scanner_settings',
  {
    id: column.id(),
    org_id: column.integer(),
    scanner: column.string(16),
    settings: column.json(),
  },
  [{ fields: ['org_id', 'scanner'], unique: true }],
);

const scanTargets = table(
  'scan_targets',
  {
    id: column.id(),
    org_id: column.integer(),
    key_hash: column.string(64),
    scanner: column.string(16),
    tool: column.string(),
    repo_id: nullable(column.integer()),
    repo_name: nullable(column.string()),
    ref: nullable(column.string()),
    image: nullable(column.string()),
    revision: nullable(column.string(80)),
    scan_id: withDefault(column.integer(), 0),
    order_ms: withDefault(column.integer(), 0),
  },
  [
    { fields: ['org_id', 'key_hash'], unique: true },
    { fields: ['org_id', 'repo_id'] },
    { fields: ['org_id', 'image'] },
  ],
);

const scans = table(
  'scans',
  {
    id: column.id(),
    org_id: column.integer(),
    scanner: column.string(16),
    tool: column.string(),
    repo_id: nullable(column.integer()),
    commit_sha: nullable(column.string(64)),
    image: nullable(column.string()),
    digest: nullable(column.string(80)),
    outcome: column.string(16),
    reason: nullable(column.string()),
    order_ms: column.integer(),
    tally: column.bytes(),
    created_at: column.time(),
  },
  [
    { fields: ['org_id', 'repo_id', 'commit_sha'] },
    { fields: ['org_id', 'digest'] },
    { fields: ['org_id', 'created_at'] },
  ],
);

const findings = table(
  'findings',
  {
    id: column.id(),
    org_id: column.integer(),
    scanner: column.string(16),
    target_id: column.integer(),
    fingerprint: column.string(32),
    severity_rank: column.integer(),
    verdict_rank: withDefault(column.integer(), 1),
    rule_id: column.string(),
    package: nullable(column.string()),
    cve: nullable(column.string(32)),
    state: withDefault(column.string(16), 'open'),
    scan_id: column.integer(),
    revision: column.string(80),
    first_seen_at: column.time(),
    last_seen_at: column.time(),
    cleared_at: nullable(column.time()),
    dismissed_at: nullable(column.time()),
    dismissed_by: nullable(column.string(1000)),
    dismissed_reason: nullable(column.text()),
    reachability: nullable(column.json()),
    details: column.json(),
  },
  [
    { fields: ['target_id', 'fingerprint'], unique: true },
    { fields: ['target_id', 'cleared_at', 'scan_id'] },
    {
      fields: ['org_id', 'scanner', 'verdict_rank', 'severity_rank', 'state', 'target_id', 'cve'],
    },
    { fields: ['state', 'cleared_at'] },
    { fields: ['org_id', 'cleared_at'] },
  ],
);

const epssScores = table('epss_scores', {
  cve: primaryKey(column.string(32)),
  epss: column.float(),
  percentile: column.float(),
  score_date: nullable(column.time()),
});

const componentSubjects = table(
  'component_subjects',
  {
    id: column.id(),
    org_id: column.integer(),
    key_hash: column.string(64),
    kind: column.string(16),
    name: column.string(),
    ref: column.string(),
    repo_id: nullable(column.integer()),
    repo_name: nullable(column.string()),
    commit_sha: nullable(column.string(64)),
    image_tags: column.json(),
    environment: nullable(column.string(16)),
  },
  [{ fields: ['org_id', 'key_hash'], unique: true }, { fields: ['org_id', 'repo_id'] }, { fields: ['org_id', 'name'] }],
);

const componentUsages = table(
  'component_usages',
  {
    id: column.id(),
    org_id: column.integer(),
    subject_id: column.integer(),
    purl: column.string(700),
    ecosystem: column.string(32),
    name: column.string(),
    name_key: column.string(),
    version: nullable(column.string()),
    licence: nullable(column.string(1000)),
    licence_source: nullable(column.string(64)),
    is_direct: nullable(column.boolean()),
    reported_by: column.json(),
    first_seen_at: column.time(),
    last_seen_at: column.time(),
    removed_at: nullable(column.time()),
  },
  [
    { fields: ['subject_id', 'purl'] },
    { fields: ['subject_id', 'removed_at'] },
    { fields: ['org_id', 'purl'] },
    { fields: ['org_id', 'name_key'] },
    { fields: ['org_id', 'id'] },
    { fields: ['org_id', 'removed_at'] },
  ],
);

const environments = table(
  'environments',
  {
    id: column.id(),
    org_id: column.integer(),
    name: column.string(64),
    class: column.string(16),
    created_at: column.time(),
  },
  [{ fields: ['org_id', 'name'], unique: true }],
);

const deployments = table(
  'deployments',
  {
    id: column.id(),
    org_id: column.integer(),
    environment_id: column.integer(),
    environment_name: column.string(64),
    repo_id: nullable(column.integer()),
    repo_name: nullable(column.string()),
    ref: nullable(column.string()),
    commit_sha: nullable(column.string(64)),
    image: nullable(column.string()),
    digest: nullable(column.string(80)),
    deployed_by: column.string(1000),
    deployed_at: column.time(),
    ended_at: nullable(column.time()),
  },
  [{ fields: ['org_id', 'id'] }, { fields: ['org_id', 'ended_at'] }, { fields: ['environment_id', 'ended_at'] }],
);

export const findingsMigration: Migration = {
  name: '0009-findings',
  tables: [
    scannerSettings,
    scanTargets,
    scans,
    findings,
    epssScores,
    componentSubjects,
    componentUsages,
    environments,
    deployments,
  ],
};
