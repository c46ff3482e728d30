import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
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
async function prepareInThread({ engine, signal, remainingMs }: Analysis, workerData: PrepareInput): Promise<Prepared> {
  const worker = new Worker(new URL('./prepare-thread.js', import.meta.url), {
    workerData,
    resourceLimits: { maxOldGenerationSizeMb: engine.memoryMb },
  });
  const stop = (): void => void worker.terminate();
  const deadline = setTimeout(stop, remainingMs() + 1);
  signal?.addEventListener('abort', stop);
  try {
    signal?.throwIfAborted();
    const stopped = once(worker, 'exit').then(() => Promise.reject(new Error('the preparation was stopped')));
    const [prepared] = await Promise.race([once(worker, 'message'), stopped]);
    return prepared as Prepared;
  } finally {
    clearTimeout(deadline);
    signal?.removeEventListener('abort', stop);
    await worker.terminate();
  }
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
