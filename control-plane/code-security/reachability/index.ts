import { resolve } from 'node:path';
import { messageOf } from '../../../plugin/host/files.ts';
import { ENGINES, type EngineName } from '../engines/catalog.ts';
import { findEngine, whyOff } from '../engines/find.ts';
import { withScratch } from '../scans/scratch.ts';
import type { Analysis } from './analysis.ts';
import { analyseGo } from './go/analyse.ts';
import { analyseJavaScript } from './javascript/analyse.ts';
import type { AnalysisRequest, FindingToJudge, ReachabilityHost } from './request.ts';
import { type Outcome, type Reachability, type UnknownReason, unknown } from './verdict.ts';

export type { AnalysisRequest, FindingToJudge, ReachabilityHost } from './request.ts';
export type { Reachability } from './verdict.ts';

interface Analyser {
  ecosystem: string;
  engine: EngineName;
  budgetMs: number;
  analyse: (analysis: Analysis, findings: FindingToJudge[]) => Promise<Outcome[]>;
}

const JAVASCRIPT: Analyser = { ecosystem: 'npm', engine: 'jelly', budgetMs: 2 * 60_000, analyse: analyseJavaScript };
const GO: Analyser = { ecosystem: 'go', engine: 'govulncheck', budgetMs: 5 * 60_000, analyse: analyseGo };

async function outcomesOf(analyser: Analyser, host: ReachabilityHost, request: AnalysisRequest): Promise<Outcome[]> {
  const { findings, signal, budgetMs = analyser.budgetMs } = request;
  if (findings.length === 0) return [];
  const deadline = performance.now() + budgetMs;
  const remainingMs = (): number => Math.max(0, deadline - performance.now());
  const noted = new Set<string>();
  const note = (message: string): void => {
    if (!noted.has(message)) request.note?.(message);
    noted.add(message);
  };
  const giveUp = (reason: UnknownReason, cause: string): Outcome[] => {
    note(cause);
    return findings.map(() => unknown(reason));
  };

  const engine = findEngine(host, analyser.engine);
  if (!engine) return giveUp('not_analysed', whyOff(analyser.engine));
  try {
    const folder = resolve(request.folder);
    return await withScratch(host.home, (scratch) =>
      analyser.analyse({ host, engine, folder, scratch, signal, remainingMs, note }, findings),
    );
  } catch (error) {
    if (signal?.aborted) return giveUp('not_analysed', 'the analysis was stopped');
    if (remainingMs() < 10) return giveUp('timeout', 'the analysis ran out of time');
    return giveUp('engine_failed', messageOf(error));
  }
}

async function analyse(analyser: Analyser, host: ReachabilityHost, request: AnalysisRequest): Promise<Reachability[]> {
  const findings = request.findings.filter(({ ecosystem }) => ecosystem.toLowerCase() === analyser.ecosystem);
  const outcomes = await outcomesOf(analyser, host, { ...request, findings });
  const outcomeOf = new Map(findings.map((finding, index) => [finding, outcomes[index]]));
  return request.findings.map((finding) => {
    const outcome = outcomeOf.get(finding);
    const hasEngine = outcome && outcome.reason_unknown !== 'not_analysed';
    return {
      ...(outcome ?? unknown('unsupported_ecosystem')),
      engine: hasEngine ? analyser.engine : null,
      engine_version: hasEngine ? ENGINES[analyser.engine].version : null,
      db_version: request.dbVersion?.toISOString() ?? null,
      advisory_id: finding.advisoryId,
      computed_at: request.now.toISOString(),
    };
  });
}

/** A verdict for each finding of a checked-out commit, in the findings' order. Never throws. */
export function analyseCheckout(host: ReachabilityHost, request: AnalysisRequest): Promise<Reachability[]> {
  return analyse(JAVASCRIPT, host, request);
}

/** The same for an unpacked image. The caller has checked that its labels name a commit of the organisation. */
export function analyseImage(host: ReachabilityHost, request: AnalysisRequest): Promise<Reachability[]> {
  return analyse(GO, host, request);
}
