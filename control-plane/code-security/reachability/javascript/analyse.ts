import { inThread } from '../../../platform/core/threads.ts';
import { loadAffectedFunctions } from '../affected/lookup.ts';
import type { Analysis } from '../analysis.ts';
import type { FindingToJudge } from '../request.ts';
import { combine, type Outcome, unknown } from '../verdict.ts';
import { askJelly, type Question } from './jelly.ts';
import { judge, type Subject } from './judge.ts';
import { idOf } from './lockfile.ts';
import type { Prepared, PrepareInput } from './prepare.ts';
import { chooseRegistry } from './registry.ts';

/** Parsing and unpacking would hold up the listener. */
function prepareInThread({ engine, signal, remainingMs }: Analysis, input: PrepareInput): Promise<Prepared> {
  const call = { module: new URL('./prepare.js', import.meta.url).href, name: 'prepare', input };
  // `AbortSignal.any` does not keep the signal of `AbortSignal.timeout` from being collected.
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), remainingMs() + 1);
  const stop = signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal;
  return inThread<Prepared>(call, engine.memoryMb, stop).finally(() => clearTimeout(timer));
}

export async function analyseJavaScript(analysis: Analysis, findings: FindingToJudge[]): Promise<Outcome[]> {
  const { host, engine, folder, scratch, note } = analysis;
  const functionsOf = await loadAffectedFunctions(host.home, note);
  const subjects = findings.map(
    (finding): Subject => ({ name: finding.package, version: finding.version, affected: functionsOf(finding) }),
  );
  const { trees, unusable } = await prepareInThread(analysis, {
    folder,
    scratch,
    registry: await chooseRegistry(host.settings.FORGEWARD_NPM_REGISTRY, engine),
    packages: subjects.map(({ name, version, affected }) => ({ name, version, isTraced: Boolean(affected) })),
  });

  const outcomes = subjects.map(({ name, version }) =>
    unusable
      .filter(({ names }) => names.includes(name))
      .map(({ manifest, fault }) => {
        note(`${manifest}: ${fault}`);
        return unknown('build_failed', { manifest, package: name, version, frames: [] });
      }),
  );
  for (const tree of trees) {
    const locked = new Set(tree.installations.flatMap(({ packages }) => packages.map(idOf)));
    const questions = subjects.filter(
      (subject): subject is Question => !!subject.affected && locked.has(idOf(subject)),
    );
    const answers = await askJelly(analysis, tree, questions);
    const answerTo = new Map(questions.map((question: Subject, index) => [question, answers[index]]));
    for (const [index, subject] of subjects.entries()) {
      const outcome = judge(tree, subject, answerTo.get(subject) ?? {}, note);
      if (outcome) outcomes[index]!.push(outcome);
    }
  }
  return outcomes.map((each) => (each.length === 0 && unusable.length > 0 ? unknown('build_failed') : combine(each)));
}
