export const UNKNOWN_REASONS = [
  'no_symbol_data',
  'no_symbol_table',
  'build_failed',
  'dynamic_code',
  'timeout',
  'engine_no_match',
  'engine_failed',
  'not_analysed',
  'unsupported_ecosystem',
] as const;

export type UnknownReason = (typeof UNKNOWN_REASONS)[number];

export interface GoEvidence {
  binary: string;
  frames: { module: string; package: string; receiver: string; function: string }[];
}

export interface ScriptFrame {
  file: string;
  line: number;
  /** `name@version`, for a frame inside a dependency. */
  package?: string;
}

export interface ScriptEvidence {
  manifest: string;
  package: string;
  version: string;
  frames: ScriptFrame[];
}

export interface Reachability {
  verdict: 'reachable' | 'unreachable' | 'unknown';
  level: 'function' | 'import';
  reason_unknown: UnknownReason | null;
  engine: string | null;
  engine_version: string | null;
  db_version: string | null;
  advisory_id: string;
  evidence: GoEvidence | ScriptEvidence | null;
  computed_at: string;
}

/** What one binary or one lockfile shows of one finding. */
export type Outcome = Pick<Reachability, 'verdict' | 'level' | 'reason_unknown' | 'evidence'>;

export const reachable = (level: Outcome['level'], evidence: GoEvidence | ScriptEvidence): Outcome => ({
  verdict: 'reachable',
  level,
  reason_unknown: null,
  evidence,
});

export const unreachable = (evidence: GoEvidence | ScriptEvidence): Outcome => ({
  verdict: 'unreachable',
  level: 'function',
  reason_unknown: null,
  evidence,
});

export const unknown = (reason: UnknownReason, evidence: Outcome['evidence'] = null): Outcome => ({
  verdict: 'unknown',
  level: reason === 'no_symbol_data' ? 'import' : 'function',
  reason_unknown: reason,
  evidence,
});

/** Reachable when any part reaches it, and unreachable only when there are parts and none leaves a doubt. */
export function combine(outcomes: Outcome[]): Outcome {
  const having = (verdict: Outcome['verdict']) => outcomes.filter((outcome) => outcome.verdict === verdict);
  const reached = having('reachable');
  const strongest = reached.find(({ level }) => level === 'function') ?? reached[0];
  return strongest ?? having('unknown')[0] ?? outcomes[0] ?? unknown('engine_no_match');
}
