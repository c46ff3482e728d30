import { mustRun } from '../support/run.ts';
import { atMost, timeRatio } from './harness/figures.ts';
import { interleave } from './harness/rounds.ts';
import { historyToImport } from './pushes/history.ts';
import { addOurHook, bareRepository, emptyRepository } from './pushes/servers.ts';
import { addStopwatch, scannedPush } from './pushes/stopwatch.ts';

/** A whole history, pushed to an empty bare repository. */
export default async function* ({ rounds = 5, ...choice }) {
  const source = await historyToImport(choice);
  const plain = await bareRepository();
  const guarded = addStopwatch(await addOurHook(await bareRepository()));
  const { ours, hookless } = await interleave(
    {
      ours: () => scannedPush(source, guarded),
      hookless: () => mustRun('git', ['push', '--quiet', plain, 'main'], { cwd: source }),
    },
    { rounds, warmUps: 1, prepare: () => [plain, guarded].forEach(emptyRepository) },
  );
  const row = timeRatio('First push, over a hookless push', ours, hookless, atMost(1.45));
  yield { ...row, detail: `${row.detail}; hook ${ours.hookMs.toFixed(0)} ms` };
}
