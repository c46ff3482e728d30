// The files that osv-scanner reads and writes. They may be large, so all of this runs off the listener's thread.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { baseEcosystem } from '../advisories/keys.ts';
import { compareWithManifests } from './manifests/coverage.ts';
import { offThread } from './off-thread.ts';
import { type Listing, type Package, type PackageSource, readJson, writeListing } from './packages.ts';

const idOf = ({ ecosystem, name, version }: Package): string => JSON.stringify([ecosystem, name, version]);
const resultsIn = (path: string): PackageSource[] => readJson<{ results: PackageSource[] | null }>(path).results ?? [];

export function listLockfilesHere({ output, tree }: { output: string; tree: string }): Listing {
  const sources = existsSync(output) ? resultsIn(output) : [];
  for (const { source } of sources) source.path = relative(tree, source.path);
  const { pinned, uncovered } = compareWithManifests(tree, sources);
  return { ...writeListing(`${output}.listing`, [...sources, ...pinned]), uncovered };
}

interface MatchInputs {
  listing: string;
  /** Deflated, for each ecosystem that has a database. */
  records: Map<string, Uint8Array[]>;
  database: string;
  lockfile: string;
}

/** A database of only the records that could match, and a lockfile of each package once. */
export function writeInputsHere({ listing, records, database, lockfile }: MatchInputs): void {
  for (const [ecosystem, deflated] of records) {
    const path = join(database, 'osv-scanner', ecosystem, 'all.zip');
    mkdirSync(dirname(path), { recursive: true });
    const files = Object.fromEntries(deflated.map((record, index) => [`${index}.json`, inflateRawSync(record)]));
    writeFileSync(path, zipSync(files, { level: 0 }));
  }
  const listed = readJson<PackageSource[]>(listing).flatMap(({ packages }) => packages.map((one) => one.package));
  const covered = listed.filter(({ ecosystem }) => records.has(baseEcosystem(ecosystem)));
  const packages = [...new Map(covered.map((one) => [idOf(one), { package: one }])).values()];
  writeFileSync(lockfile, JSON.stringify({ results: [{ packages }] }));
}

/** Puts each match back where its package was found, which gives the report that osv-scanner would have written. */
export function writeReportHere({
  listing,
  output,
  report,
}: {
  listing: string;
  output?: string;
  report: string;
}): void {
  const matched = (output ? resultsIn(output) : []).flatMap(({ packages }) => packages);
  const matches = new Map(matched.map((match) => [idOf(match.package), match]));
  const unplaced = new Map(matches);
  const results = readJson<PackageSource[]>(listing).map(({ source, packages }) => ({
    source,
    packages: packages.flatMap((listed) => {
      const match = matches.get(idOf(listed.package));
      unplaced.delete(idOf(listed.package));
      return match ? [{ ...listed, ...match }] : [];
    }),
  }));
  // The engine may respell a name, and the match must not be lost for that.
  results.push({ source: { path: '', type: 'lockfile' }, packages: [...unplaced.values()] });
  writeFileSync(report, JSON.stringify({ results: results.filter(({ packages }) => packages.length) }));
}

export const listLockfiles = offThread(import.meta.url, listLockfilesHere);
export const writeInputs = offThread(import.meta.url, writeInputsHere);
export const writeReport = offThread(import.meta.url, writeReportHere);
