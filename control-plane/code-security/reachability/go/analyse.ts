import { join } from 'node:path';
import type { Analysis } from '../analysis.ts';
import type { FindingToJudge } from '../request.ts';
import { combine, type GoEvidence, type Outcome, reachable, unknown, unreachable } from '../verdict.ts';
import { goBinaries } from './binaries.ts';
import { advisoryOf, type GoAdvisory, writeDatabase } from './database.ts';
import { type Build, findLinked, readBuild } from './govulncheck.ts';

const MAX_FRAMES = 20;

/** `v1.2.3`, `go1.20` and `go1.22.1 X:boringcrypto` as scanners write them. */
function plainVersion(version: string): string {
  return version.replace(/^(v|go)|(\+incompatible|[ -]X:.*)$/g, '').replace(/^\d+\.\d+$/, '$&.0');
}

const holds = ({ modules }: Build, finding: FindingToJudge): boolean =>
  modules.some(
    ({ path, version }) => path === finding.package && plainVersion(version) === plainVersion(finding.version),
  );

function judgeImport({ module, packages }: GoAdvisory, build: Build, binary: string): Outcome {
  const isOfModule = (path: string): boolean =>
    module === 'stdlib' ? path === 'runtime' : path === module || path.startsWith(`${module}/`);
  const linked = [...build.packages].filter((path) =>
    packages.length > 0 ? packages.includes(path) : isOfModule(path),
  );
  const frames = linked
    .sort()
    .slice(0, MAX_FRAMES)
    .map((path) => ({ module, package: path, receiver: null, function: null }));
  return frames.length > 0 ? reachable('import', { binary, frames }) : unknown('no_symbol_data', { binary, frames });
}

function judgeFunctions(found: GoEvidence['frames'] | undefined, binary: string): Outcome {
  const frames = (found ?? []).filter((frame) => frame.function).slice(0, MAX_FRAMES);
  if (!found) return unknown('engine_no_match', { binary, frames });
  return frames.length > 0 ? reachable('function', { binary, frames }) : unreachable({ binary, frames });
}

export async function analyseGo(analysis: Analysis, findings: FindingToJudge[]): Promise<Outcome[]> {
  const { folder, scratch, note } = analysis;
  const subjects = findings.map((finding, index) => ({
    finding,
    advisory: advisoryOf(finding, index),
    outcomes: [] as Outcome[],
  }));
  const database = join(scratch, 'database');
  await writeDatabase(
    database,
    subjects.map(({ advisory }) => advisory).filter(({ namesFunctions }) => namesFunctions),
  );

  for await (const { path, isCertain } of goBinaries(folder)) {
    const binary = `/${path}`;
    const build = await readBuild(analysis, join(folder, path), database);
    if ('reason' in build) {
      if (build.reason === 'engine_failed' && !isCertain) continue;
      // It may hold any of them.
      note(`${binary}: ${build.fault}`);
      for (const { outcomes } of subjects) outcomes.push(unknown(build.reason, { binary, frames: [] }));
      if (build.reason === 'engine_failed') continue;
      break;
    }
    let found: Awaited<ReturnType<typeof findLinked>> | undefined;
    for (const { advisory, outcomes } of subjects.filter(({ finding }) => holds(build, finding))) {
      // Asked about a stripped binary, govulncheck reports every function as found.
      if (build.packages.size === 0) outcomes.push(unknown('no_symbol_table', { binary, frames: [] }));
      else if (!advisory.namesFunctions) outcomes.push(judgeImport(advisory, build, binary));
      else {
        found ??= await findLinked(analysis, join(folder, path), database);
        outcomes.push(
          'reason' in found
            ? unknown(found.reason, { binary, frames: [] })
            : judgeFunctions(found.get(advisory.id), binary),
        );
      }
    }
    if (found && 'reason' in found) note(`${binary}: ${found.fault}`);
  }
  return subjects.map(({ outcomes }) => combine(outcomes));
}
