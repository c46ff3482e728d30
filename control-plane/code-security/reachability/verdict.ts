import type { GoEvidence, JavaScriptEvidence, Reachability } from '../findings/terms.ts';

export type { GoEvidence, JavaScriptEvidence, Reachability };

export type UnknownReason = NonNullable<Reachability['reason_unknown']>;

export type ScriptFrame = JavaScriptEvidence['frames'][number];

/** What one binary or one lockfile shows of one finding. */
export type Outcome = Pick<Reachability, 'verdict' | 'level' | 'reason_unknown' | 'evidence'>;

export const reachable = (level: Outcome['level'], evidence: GoEvidence | JavaScriptEvidence): Outcome => ({
  verdict: 'reachable',
  level,
  reason_unknown: null,
  evidence,
});

export const unreachable = (evidence: GoEvidence | JavaScriptEvidence): Outcome => ({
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
