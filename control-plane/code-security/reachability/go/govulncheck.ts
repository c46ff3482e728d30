import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { describeEnding, runEngine } from '../../engines/run.ts';
import { type Analysis, reasonOfEnding } from '../analysis.ts';
import type { GoEvidence, UnknownReason } from '../verdict.ts';

const module = z.object({ Path: z.string().default(''), Version: z.string().default('') });
const moduleInUse = module.extend({ Replace: module.nullish() });

const extracted = z.object({
  path: z.string().optional(),
  main: moduleInUse.nullish(),
  modules: z.array(moduleInUse).default([]),
  pkgSymbols: z.array(z.object({ pkg: z.string().default('') })).default([]),
  goVersion: z.string(),
});

const text = z.string().nullable().default(null);
const frame = z.object({ module: z.string(), package: text, receiver: text, function: text });
const message = z.object({ finding: z.object({ osv: z.string(), trace: z.array(frame) }).optional() });

export interface Build {
  modules: { path: string; version: string }[];
  /** The packages that have code in it. Empty when its symbols were stripped. */
  packages: Set<string>;
}

/** The output is a run of JSON objects, each starting a line. */
const objectsIn = (output: string): unknown[] => output.split(/\n(?=\{)/).map((object) => JSON.parse(object));

async function run({ engine, signal, remainingMs }: Analysis, flags: string[], binary: string, database: string) {
  const args = [...flags, '-db', pathToFileURL(database).href, binary];
  const result = await runEngine(engine, args, { timeoutMs: remainingMs(), signal, reads: [binary, database] });
  return { ...result, fault: describeEnding(engine, result) };
}

export type Failure = { reason: UnknownReason; fault: string };

export async function readBuild(analysis: Analysis, binary: string, database: string): Promise<Build | Failure> {
  const result = await run(analysis, ['-mode=extract'], binary, database);
  if (result.code !== 0) return { reason: reasonOfEnding(result), fault: result.fault };
  const { path, main, modules, pkgSymbols, goVersion } = extracted.parse(objectsIn(result.stdout).at(-1));
  if (!path && modules.length === 0) return { reason: 'engine_failed', fault: 'its list of modules cannot be read' };
  const built = [...(main ? [main] : []), ...modules].flatMap((each) => [
    each,
    ...(each.Replace ? [each.Replace] : []),
  ]);
  return {
    modules: [
      { path: 'stdlib', version: goVersion },
      ...built.map(({ Path, Version }) => ({ path: Path, version: Version })),
    ],
    packages: new Set(pkgSymbols.map(({ pkg }) => pkg)),
  };
}

/** By advisory: a frame for its module if the version is affected, and one for each affected function linked in. */
export async function findLinked(
  analysis: Analysis,
  binary: string,
  database: string,
): Promise<Map<string, GoEvidence['frames']> | Failure> {
  const result = await run(analysis, ['-mode=binary', '-format=json'], binary, database);
  if (result.code !== 0) return { reason: reasonOfEnding(result), fault: result.fault };
  const found = new Map<string, GoEvidence['frames']>();
  for (const object of objectsIn(result.stdout)) {
    const { finding } = message.parse(object);
    if (finding) found.set(finding.osv, [...(found.get(finding.osv) ?? []), ...finding.trace.slice(0, 1)]);
  }
  return found;
}
