import { advisoryDatabase, recordsById } from '../advisories/store.ts';
import { type PackageFinding, storeReachability } from '../findings/ingest.ts';
import type { LastingTarget } from '../findings/targets.ts';
import type { AnalysisRequest, Reachability } from '../reachability/index.ts';
import type { Workplace } from './engine.ts';
import { ECOSYSTEMS } from './syft-files.ts';

/** Asks an analysis about a target's findings, and stores its verdicts. */
export async function judge(
  { services, signal }: Workplace,
  { orgId, target, findings }: { orgId: number; target: LastingTarget; findings: PackageFinding[] },
  analyse: (request: Omit<AnalysisRequest, 'folder'>) => Promise<Reachability[]>,
): Promise<void> {
  const idsOf = ({ advisoryId, aliases }: PackageFinding): string[] => [advisoryId, ...aliases];
  const records = await recordsById(services, findings.flatMap(idsOf));
  const verdicts = await analyse({
    findings: findings.map((finding) => {
      const known = idsOf(finding).filter((id) => records.has(id));
      return {
        ecosystem: ECOSYSTEMS[finding.ecosystem ?? ''] ?? finding.ecosystem ?? '',
        package: finding.package ?? '',
        version: finding.version ?? '',
        advisoryId: finding.advisoryId,
        aliases: finding.aliases,
        // Of a Go advisory's records, only Go's own names functions.
        record: records.get(known.find((id) => id.startsWith('GO-')) ?? known[0] ?? ''),
      };
    }),
    dbVersion: (await advisoryDatabase(services)).version,
    now: services.clock.now(),
    signal,
    note: (cause) => services.log.info({ org: orgId, cause }, 'a reachability verdict is unknown'),
  });
  signal.throwIfAborted();
  const judged = findings.map(({ id }, index) => ({ findingId: id, reachability: verdicts[index]! }));
  await storeReachability(services, orgId, target, judged);
}
