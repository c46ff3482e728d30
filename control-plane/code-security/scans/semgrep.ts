import { copyFile, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Services } from '../../platform/services.ts';
import { outputIn, runToEnd, type Scanned, type Workplace } from './engine.ts';
import { ScanFailure } from './failure.ts';
import { addAliases, findUnscanned, SEMGREP_FILE_BYTES } from './semgrep-files.ts';

/** Data, which the build does not copy. */
const STARTER_RULES = fileURLToPath(new URL('../../../../control-plane/code-security/scans/rules', import.meta.url));

/** Takes the place of Semgrep's own list, which leaves out folders such as `test` and `build`. */
const IGNORED = 'node_modules/\n*.min.js\n';
const BAD_RULE_CODES = [4, 5, 7, 8];

export async function ruleFiles({ sharedDir }: Pick<Services, 'sharedDir'>): Promise<string[]> {
  return [...(await rulesIn(STARTER_RULES)), ...(await rulesIn(join(sharedDir, 'semgrep-rules')))];
}

/** Hidden files and a rule's test cases are left out, so that the folder may be a clone of a rule repository. */
async function rulesIn(folder: string): Promise<string[]> {
  const names = await readdir(folder, { recursive: true }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return [];
    throw error;
  });
  return names
    .filter((name) => /\.ya?ml$/i.test(name) && !/(^|\/)\.|\.test\.ya?ml$/i.test(name))
    .sort()
    .map((name) => join(folder, name));
}

export async function findFlaws(place: Workplace, tree: string): Promise<Scanned> {
  const [report, results] = [outputIn(place, 'semgrep.sarif'), outputIn(place, 'semgrep.json')];
  const configs: string[] = [];
  for (const [index, file] of (await ruleFiles(place.services)).entries()) {
    const copy = join(place.scratch, `rules-${index}.yaml`);
    await copyFile(file, copy);
    configs.push('--config', copy);
  }
  await addAliases(tree, place.signal);
  await writeFile(join(tree, '.semgrepignore'), IGNORED);
  const args = [
    'scan',
    ...configs,
    ...['--metrics=off', '--disable-version-check', '--oss-only', '--quiet', '--jobs=1'],
    // The repository has no say in what is reported, and a rule's id must not depend on where it is kept.
    ...['--disable-nosem', '--no-git-ignore', '--no-rewrite-rule-ids'],
    ...[`--max-target-bytes=${SEMGREP_FILE_BYTES}`, '--sarif', '--output', report, '--json-output', results, '.'],
  ];
  const { code } = await runToEnd(place, 'semgrep', args, { cwd: tree, codes: [0, ...BAD_RULE_CODES] });
  if (code !== 0) throw new ScanFailure("a file in the operator's semgrep-rules folder is no valid rule");
  return { path: report, uncovered: await findUnscanned({ tree, results, report }, place.signal) };
}
