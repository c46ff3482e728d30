import { z } from 'zod';
import { SEVERITIES } from '../findings/terms.ts';
import { severityOfRating } from './cvss.ts';
import { packageNamed } from './purl.ts';
import { type Draft, listOf, optionalText, type Reading, severityOfScore, shaped } from './shape.ts';
import { vulnerable } from './vulnerable.ts';

const ratings = listOf(z.object({ score: z.unknown().optional() }));

const advisorySchema = z.object({
  severity: ratings,
  id: z.string().min(1),
  aliases: listOf(z.string()),
  upstream: listOf(z.string()),
  summary: optionalText,
  details: optionalText,
  references: listOf(z.object({ type: optionalText, url: optionalText })),
  database_specific: z.object({ severity: z.unknown().optional() }).nullish(),
  affected: listOf(
    z.object({
      package: z.object({ name: optionalText }).nullish(),
      severity: ratings,
      ranges: listOf(z.object({ type: optionalText, events: listOf(z.object({ fixed: optionalText })) })),
    }),
  ),
});

const entrySchema = z.object({
  package: z.object({ name: z.string(), version: optionalText, ecosystem: optionalText }),
  vulnerabilities: listOf(advisorySchema),
  groups: listOf(z.object({ ids: listOf(z.string()), max_severity: optionalText })),
});

const schema = z.object({
  results: listOf(
    z.object({ source: z.object({ path: z.string(), type: optionalText }), packages: listOf(entrySchema) }),
  ),
});

/** OSV's ecosystems whose purl type is not just their name. */
const PURL_TYPES = new Map(
  Object.entries({
    go: 'golang',
    'crates.io': 'cargo',
    rubygems: 'gem',
    packagist: 'composer',
    debian: 'deb',
    ubuntu: 'deb',
    alpine: 'apk',
    wolfi: 'apk',
    'red hat': 'rpm',
    almalinux: 'rpm',
    'rocky linux': 'rpm',
    conancenter: 'conan',
    swifturl: 'swift',
  }),
);

export function readOsvScanner(document: unknown): Reading {
  const findings = shaped('osv-scanner JSON', schema, document).results.flatMap(({ source, packages }) =>
    packages.flatMap((entry) => findingsOf(entry, source.type === 'sbom' ? [] : [source.path])),
  );
  return { tool: 'osv-scanner', findings };
}

/** A group is one flaw under several records. */
function findingsOf(
  { package: named, vulnerabilities, groups }: z.output<typeof entrySchema>,
  paths: string[],
): Draft[] {
  const ecosystem = (named.ecosystem || 'generic').split(':')[0]!.trim().toLowerCase();
  const affected = packageNamed(PURL_TYPES.get(ecosystem) ?? ecosystem.replace(/\W+/g, '-'), named.name, named.version);
  const groupOf = new Map(groups.flatMap((group) => group.ids.map((id) => [id, group] as const)));
  const flaws = new Map<object, typeof vulnerabilities>();
  for (const record of vulnerabilities) {
    const key = groupOf.get(record.id) ?? record;
    (flaws.get(key) ?? flaws.set(key, []).get(key)!).push(record);
  }
  return [...flaws.values()].map((records) => {
    // Go's own record names the affected functions, so it leads.
    records.sort((a, b) => Number(b.id.startsWith('GO-')) - Number(a.id.startsWith('GO-')) || a.id.localeCompare(b.id));
    const lead = records[0]!;
    const rated = records.flatMap(({ database_specific, severity, affected: all }) => {
      const own = all.filter((one) => one.package?.name === named.name).flatMap((one) => one.severity);
      return [database_specific?.severity, ...[...severity, ...own].map(({ score }) => score)];
    });
    const fixes = lead.affected
      .filter((one) => one.package?.name === named.name)
      .flatMap(({ ranges }) => ranges.filter(({ type }) => type !== 'GIT'))
      .flatMap(({ events }) => events.flatMap(({ fixed }) => fixed ?? []));
    const ids = [
      ...records.map(({ id }) => id),
      ...records.flatMap(({ aliases, upstream }) => [...aliases, ...upstream]),
    ];
    return vulnerable(affected, ids, {
      severity:
        severityOfScore(groupOf.get(lead.id)?.max_severity) ??
        SEVERITIES.find((one) => rated.some((rating) => severityOfRating(rating) === one)) ??
        'unknown',
      title: records.find(({ summary }) => summary)?.summary,
      message: lead.details,
      url: (lead.references.find(({ type }) => type === 'ADVISORY') ?? lead.references[0])?.url,
      fixed_version: [...new Set(fixes)].join(', '),
      paths,
    });
  });
}
