// What a scan that ran to its end did not examine. Its status names that, and it clears no finding there.
import type { FindingDetails } from '../reports/report.ts';

const SUMMARY_CHARACTERS = 200;

export interface Uncovered {
  /** A file's path or a package's name. */
  subject: string;
  why: string;
  /** Named, but no reason to withhold `success`: generated, vendored or test data, or accepted by an owner. */
  isMinor?: boolean;
  /** Findings in these files stay open. */
  paths?: string[];
  /** So do those of these packages, each `name` or `name@version`. */
  packages?: string[];
}

type Placed = Pick<FindingDetails, 'paths' | 'version'> & { package: string | null };

/** Folders whose content is not the repository's own work, or is only looked at by tests. */
const FOREIGN =
  /(^|\/)(node_modules|bower_components|vendor|vendored|third[_-]?party|site-packages|testdata|(__)?fixtures(__)?)\//i;

export const isForeign = (path: string): boolean => FOREIGN.test(path);

/** Equal for the spellings that registries take for one name. */
export const looseName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

function accepts(entry: string, subject: string): boolean {
  if (entry.startsWith('*')) return subject.endsWith(entry.slice(1));
  return entry.endsWith('/') ? subject.startsWith(entry) : looseName(subject) === looseName(entry);
}

/** Each subject once, the weighty first. Of several entries for one subject, the first counts. */
export function weighed(listed: Uncovered[], accepted: string[]): Uncovered[] {
  const bySubject = new Map(listed.toReversed().map((one) => [one.subject, one]));
  return [...bySubject.values()]
    .map((one) => ({ ...one, isMinor: one.isMinor || accepted.some((entry) => accepts(entry, one.subject)) }))
    .sort((a, b) => Number(a.isMinor) - Number(b.isMinor) || (a.subject < b.subject ? -1 : 1));
}

/** Short enough for a commit status. */
export function summaryOf(uncovered: Uncovered[]): string | undefined {
  let summary: string | undefined;
  for (let shown = 1; shown <= uncovered.length; shown++) {
    const named = uncovered.slice(0, shown).map(({ subject, why }) => `${subject.slice(-80)} (${why.slice(0, 90)})`);
    const longer = named.join(', ') + (shown < uncovered.length ? ` and ${uncovered.length - shown} more` : '');
    if (longer.length > SUMMARY_CHARACTERS) break;
    summary = longer;
  }
  return summary;
}

/** Tells the findings that lie in what was not covered. */
export function liesIn(uncovered: Uncovered[]): (finding: Placed) => boolean {
  const paths = new Set(uncovered.flatMap((one) => one.paths ?? []));
  const packages = new Set(uncovered.flatMap((one) => one.packages ?? []).map(looseName));
  return ({ package: name, version, paths: places }) =>
    places.some((path) => paths.has(path)) ||
    (name !== null && [name, `${name}@${version}`].some((one) => packages.has(looseName(one))));
}

export function placeOf(row: { package: string | null; details: FindingDetails }): Placed {
  return { ...row.details, package: row.package };
}
