import type { AnalysisRequest, ReachabilityHost } from './request.ts';
import { type Reachability, unknown } from './verdict.ts';

export type { AnalysisRequest, FindingToJudge, ReachabilityHost } from './request.ts';
export type { Reachability } from './verdict.ts';

function notAnalysed({ findings, dbVersion, now }: AnalysisRequest): Reachability[] {
  return findings.map(({ advisoryId }) => ({
    ...unknown('not_analysed'),
    engine: null,
    engine_version: null,
    db_version: dbVersion?.toISOString() ?? null,
    advisory_id: advisoryId,
    computed_at: now.toISOString(),
  }));
}

/** A verdict for each finding of a checked-out commit, in the findings' order. Never throws. */
export async function analyseCheckout(_host: ReachabilityHost, request: AnalysisRequest): Promise<Reachability[]> {
  return notAnalysed(request);
}

/** The same for an unpacked image. The caller has checked that its labels name a commit of the organisation. */
export async function analyseImage(_host: ReachabilityHost, request: AnalysisRequest): Promise<Reachability[]> {
  return notAnalysed(request);
}
