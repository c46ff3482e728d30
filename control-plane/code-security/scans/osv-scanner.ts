import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { advisoryDatabase, recordsNaming } from '../advisories/store.ts';
import type { EngineRun } from '../engines/run.ts';
import { outputIn, runToEnd, type Scanned, type Workplace } from './engine.ts';
import { ScanFailure } from './failure.ts';
import { listLockfiles, writeInputs, writeReport } from './osv-files.ts';
import type { Listing } from './packages.ts';

const EXIT = { clean: 0, found: 1, error: 127, noPackages: 128 };

async function run(place: Workplace, args: string[], codes: number[]): Promise<EngineRun> {
  // Without a configuration of ours it would obey the repository's osv-scanner.toml.
  const config = join(place.scratch, 'osv-scanner.toml');
  await writeFile(config, '');
  const always = ['--offline', '--no-resolve', '--no-call-analysis=all', '--config', config, '--format=json'];
  const env = { OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY: join(place.scratch, 'advisories') };
  // It would make this itself, and may not.
  await mkdir(join(env.OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY, 'osv-scanner'), { recursive: true });
  return runToEnd(place, 'osv-scanner', ['scan', 'source', ...always, ...args], { codes, env });
}

/** A run with no database, which lists the packages and then reports an error for want of one. */
export async function listDependencies(place: Workplace, tree: string): Promise<Listing> {
  const output = outputIn(place, 'lockfiles.json');
  const lockfilesOnly = ['sbom', 'directory'].map((preset) => `--experimental-disable-plugins=${preset}`);
  const args = [...lockfilesOnly, '--no-ignore', '--all-packages', '--verbosity=error', '--output', output, '-r', tree];
  const { code, stderr } = await run(place, args, [EXIT.clean, EXIT.error, EXIT.noPackages]);
  const listing = await listLockfiles({ output, tree }, place.signal);

  const faults = stderr
    .split('\n')
    .filter((line) => line.trim() && !/^could not load db |^No package sources/.test(line));
  if (!faults.length && (code !== EXIT.error || listing.keys.size)) return listing;
  const file = faults
    .join('\n')
    .split(`${tree.slice(1)}/`)[1]
    ?.split(':')[0];
  return { ...listing, gap: `${file?.slice(0, 120) ?? 'a lockfile'} cannot be read` };
}

/** Matches with only the records that name a listed package, so the size of the database costs a scan nothing. */
export async function findVulnerabilities(place: Workplace, listing: Listing): Promise<Scanned> {
  const { services, scratch, signal } = place;
  const { ecosystems } = await advisoryDatabase(services);
  if (!ecosystems.length) throw new ScanFailure('there is no advisory database (forgeward advisories import)');

  const records = new Map<string, Uint8Array[]>();
  const uncovered: string[] = [];
  for (const [ecosystem, keys] of listing.keys) {
    if (!ecosystems.includes(ecosystem)) uncovered.push(ecosystem);
    else records.set(ecosystem, await recordsNaming(services, keys));
  }

  let output: string | undefined;
  if ([...records.values()].some(({ length }) => length > 0)) {
    const lockfile = join(scratch, 'packages.json');
    output = outputIn(place, 'matches.json');
    await writeInputs({ listing: listing.path, records, database: join(scratch, 'advisories'), lockfile }, signal);
    const args = ['--all-vulns', '--output', output, '--lockfile', `osv-scanner:${lockfile}`];
    const { stderr } = await run(place, args, [EXIT.clean, EXIT.found]);
    if (/is not a valid JSON file|could not (load|read)/i.test(stderr))
      throw new ScanFailure('osv-scanner cannot read one of the advisories');
  }
  const path = join(scratch, 'vulnerabilities.json');
  await writeReport({ listing: listing.path, output, report: path }, signal);
  const noAdvisories = uncovered.length ? `there are no advisories for ${uncovered.sort().join(', ')}` : undefined;
  return { path, gap: listing.gap ?? noAdvisories, uncovered: listing.uncovered };
}
