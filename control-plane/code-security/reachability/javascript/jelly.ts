import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { relative } from 'node:path';
import { z } from 'zod';
import { describeEnding, runEngine } from '../../engines/run.ts';
import { ANY_CALL, type AffectedFunctions } from '../affected/format.ts';
import { type Analysis, reasonOfEnding } from '../analysis.ts';
import type { ScriptFrame, UnknownReason } from '../verdict.ts';
import { Layout } from './layout.ts';
import { idOf } from './lockfile.ts';
import type { Tree } from './prepare.ts';

export interface Question {
  name: string;
  version: string;
  affected: AffectedFunctions;
}

export interface Answer {
  /** A path from the repository's code. */
  frames?: ScriptFrame[];
  /** Why the lack of a path proves nothing. */
  doubt?: UnknownReason;
}

const stacksFile = z.array(
  z.object({
    vulnerability: z.object({ osv: z.object({ id: z.string() }) }),
    paths: z.object({
      stacks: z.array(
        z.array(
          z.object({ sourceLocation: z.object({ filename: z.string(), start: z.object({ line: z.number() }) }) }),
        ),
      ),
    }),
  }),
);
const matchesFile = z.record(z.string(), z.array(z.string()));
const diagnosticsFile = z.object({
  timeout: z.boolean(),
  aborted: z.boolean(),
  errors: z.number(),
  modules: z.number(),
});

/** An import of something that is no code, or by an alias of the repository's own code, all of which is read anyway. */
const HARMLESS_ERROR =
  /^Error: Unable to resolve module '(#[^']*|[^']*\.(s?css|sass|less|svg|png|jpe?g|gif|webp|avif|ico|woff2?|json|ya?ml|txt|md|html|wasm|node|vue|svelte|astro|mdx|graphql|gql)(\?[^']*)?)'/;

/** A call is the better evidence. A function that is only read may be called by whatever it is handed to. */
const KINDS = ['call', 'read'] as const;

function patternsOf({ name, affected }: Question, kind: (typeof KINDS)[number]): string[] {
  return affected.functions.flatMap((symbol) => {
    if (symbol === ANY_CALL) return kind === 'call' ? [`call <${name}>`] : [];
    const ownModule = `${kind === 'call' ? 'call' : 'import'} <${name}/**/${symbol}{,.js}>`;
    return [`${kind} <{${name},${name}/**}>**.${symbol}`, ...(affected.module_per_function ? [ownModule] : [])];
  });
}

const readJson = async (path: string): Promise<unknown> => JSON.parse(await readFile(path, 'utf8'));

/** Jelly exits 0 after most failures, so its log and diagnostics decide whether a run was whole. */
export async function askJelly(analysis: Analysis, tree: Tree, questions: Question[]): Promise<Answer[]> {
  const { engine, signal, note, remainingMs } = analysis;
  if (questions.length === 0 || tree.entries.length === 0) return questions.map(() => ({ doubt: 'engine_no_match' }));
  const output = `${tree.path}-jelly`;
  const fileFor = (name: string): string => `${output}/${name}.json`;
  await mkdir(output);
  const vulnerabilities = questions.flatMap((question, index) =>
    KINDS.map((kind) => ({
      osv: { id: `${kind}-${index}`, affected: [{ package: { name: question.name }, versions: [question.version] }] },
      patterns: patternsOf(question, kind),
    })),
  );
  await writeFile(fileFor('patterns'), JSON.stringify(vulnerabilities));
  // Never --approx, --dynamic or --npm-test: they run the code.
  const args = [
    ['--basedir', tree.path, '--vulnerabilities', fileFor('patterns'), '--no-tty', '--no-print-progress'],
    ['--callstacks-json', fileFor('stacks'), '--matches-file', fileFor('matches')],
    ['--diagnostics-json', fileFor('diagnostics'), '--obj-spread'],
    // Stopping by itself, it still writes the paths that it has found.
    ['--timeout', String(Math.max(1, Math.floor((0.85 * remainingMs()) / 1000)))],
    ['--include-packages', '.', ...tree.onTheWay.filter((name) => !name.startsWith('-'))],
    ['--', ...tree.entries.map((path) => `./${path}`)],
  ].flat();
  const run = await runEngine(engine, args, {
    cwd: tree.path,
    reads: [tree.path],
    output,
    timeoutMs: remainingMs(),
    signal,
  });
  if (run.code !== 0) {
    note(describeEnding(engine, run));
    return questions.map(() => ({ doubt: reasonOfEnding(run) }));
  }

  const diagnostics = diagnosticsFile.parse(await readJson(fileFor('diagnostics')));
  const stacks = stacksFile.parse(await readJson(fileFor('stacks')));
  const matches = matchesFile.parse(await readJson(fileFor('matches')));
  const errors = `${run.stdout}\n${run.stderr}`.match(/^Error: .*/gm) ?? [];
  const harmful = errors.filter((line) => !HARMLESS_ERROR.test(line));
  let doubt: UnknownReason | undefined;
  if (diagnostics.timeout) doubt = 'timeout';
  else if (diagnostics.aborted || diagnostics.modules === 0) doubt = 'engine_failed';
  else if (harmful.length > 0) doubt = diagnostics.errors > 0 ? 'build_failed' : 'engine_failed';
  else if (diagnostics.errors > 0 && errors.length === 0) doubt = 'engine_failed';
  if (doubt) note(`jelly did not read everything (${doubt}, ${harmful.length} errors)`);

  const layout = new Layout(tree.installations);
  const frameOf = (filename: string, line: number): ScriptFrame => {
    const file = relative(tree.path, filename);
    const owner = layout.ownerOf(file);
    return { file, line, ...(owner && { package: idOf(owner) }) };
  };
  return questions.map((_, index) => {
    const ids = KINDS.map((kind) => `${kind}-${index}`);
    const [frames] = ids.flatMap((id) =>
      stacks
        .flatMap(({ vulnerability, paths }) => (vulnerability.osv.id === id ? paths.stacks : []))
        .map((stack) => stack.map(({ sourceLocation }) => frameOf(sourceLocation.filename, sourceLocation.start.line)))
        .sort((a, b) => a.length - b.length),
    );
    // A call inside a dependency to which Jelly sees no path: it loses many paths through frameworks.
    const isMatched = ids.some((id) => matches[id]?.length !== 0);
    return { frames, doubt: doubt ?? (isMatched ? 'engine_no_match' : undefined) };
  });
}
