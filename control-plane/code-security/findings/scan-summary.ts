import type { Where } from '../../platform/database/rows.ts';
import type { RowOf } from '../../platform/database/table.ts';
import { scans } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import { addToCounts, type Counts, noCounts } from './tally.ts';
import { AUTO_RESOLVE, type Outcome } from './terms.ts';

type Scan = RowOf<typeof scans>;

/** How a commit or digest stands, by the newest scan of each tool. */
export interface ScanSummary {
  /** The least finished of those scans. */
  outcome: Outcome;
  /** For a complete scan, what little it did not cover. */
  reason: string | null;
  /** What they reported, less what an owner has dismissed. */
  counts: Counts;
}

const LEAST_FINISHED_FIRST: Outcome[] = ['failed', 'partial', 'pending', 'complete'];

export async function scanSummaryOf(services: Services, which: Where<typeof scans>): Promise<ScanSummary | undefined> {
  const rows = services.db.of(scans);
  const order: [string, string][] = [
    ['order_ms', 'ASC'],
    ['id', 'ASC'],
  ];
  const listed = await rows.model.findAll({ where: which, attributes: ['id', 'tool', 'image'], order, raw: true });
  const newest = new Map(listed.map((row) => rows.decode(row)).map(({ id, tool, image }) => [`${image} ${tool}`, id]));
  const counted = await rows.findAll({ id: [...newest.values()] });
  const counts = noCounts();
  for (const scan of counted) addToCounts(counts, scan.tally, await dismissedFingerprints(services, scan));
  const [worst] = LEAST_FINISHED_FIRST.flatMap((outcome) => counted.filter((scan) => scan.outcome === outcome));
  const explained = counted.find(({ outcome, reason }) => outcome === worst?.outcome && reason);
  return worst && { outcome: worst.outcome, reason: explained?.reason ?? null, counts };
}

/** A dismissal on any ref of a repository holds for its other commits, and so for its pull requests. */
async function dismissedFingerprints({ db }: Services, scan: Scan): Promise<Set<string>> {
  const { org_id, scanner, tool, repo_id, image } = scan;
  const dismissed = await db.select<{ fingerprint: string }>(
    `SELECT f.fingerprint FROM findings f JOIN scan_targets t ON t.id = f.target_id
     WHERE f.org_id = :org_id AND f.scanner = :scanner AND f.state = 'dismissed' AND f.dismissed_by <> :automatic
       AND t.tool = :tool AND ${image === null ? 't.repo_id = :repo_id' : 't.image = :image'}`,
    { org_id, scanner, tool, repo_id, image, automatic: AUTO_RESOLVE },
  );
  return new Set(dismissed.map(({ fingerprint }) => fingerprint));
}
