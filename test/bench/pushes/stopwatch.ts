import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mustRun } from '../../support/run.ts';

/** For hooks that may take minutes. It keeps a run short, and a slow or busy machine needs more. */
export const LIMIT_SECONDS = Number(process.env.BENCH_LIMIT_SECONDS) || 30;

/** The exit code that `timeout` gives. */
export const TIMED_OUT = 124;

/** Exits 0 whatever the verdict, so that a false alarm changes neither git's work nor what the next push holds. */
const stopwatch = (limitSeconds) => `#!/bin/bash
start=\${EPOCHREALTIME/[.,]}
${limitSeconds ? `timeout ${limitSeconds} ` : ''}hooks/timed-hook
echo $? $((\${EPOCHREALTIME/[.,]} - start)) >hooks/lap
times >>hooks/lap
`;

/** Puts a timer round the repository's pre-receive hook, which is stopped at the limit if there is one. */
export function addStopwatch(repository, limitSeconds = 0) {
  const hook = join(repository, 'hooks', 'pre-receive');
  renameSync(hook, join(repository, 'hooks', 'timed-hook'));
  writeFileSync(hook, stopwatch(limitSeconds), { mode: 0o755 });
  return repository;
}

/** Pushes `main`, and gives the hook's own wall and CPU time, its exit code and what it printed. */
export async function timedPush(source, repository) {
  const lap = join(repository, 'hooks', 'lap');
  rmSync(lap, { force: true });
  const output = await mustRun('sh', ['-c', 'exec git push --quiet "$0" main 2>&1', repository], { cwd: source });
  const [outcome, , children] = readFileSync(lap, 'latin1').split('\n');
  const [code, microseconds] = outcome.split(' ').map(Number);
  const parts = [...children.matchAll(/(\d+)m(\d+)[.,](\d{3})s/g)];
  const hookCpuMs = parts.reduce((sum, [, m, s, ms]) => sum + 60_000 * m + 1000 * s + Number(ms), 0);
  return { hookMs: microseconds / 1000, hookCpuMs, code, output };
}

/** Like `timedPush`, but throws unless our hook scanned it all or met the limit: a failure to scan must not pass for speed. */
export async function scannedPush(source, repository) {
  const lap = await timedPush(source, repository);
  if (lap.code !== 0 && lap.code !== TIMED_OUT && !/:\d+/.test(lap.output)) {
    throw new Error(`the hook did not finish its scan:\n${lap.output}`);
  }
  return lap;
}
