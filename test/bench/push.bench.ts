import { atMost, timeRatio } from './harness/figures.ts';
import { interleave } from './harness/rounds.ts';
import { longHistory } from './pushes/history.ts';
import { addEmptyNodeHook, addOurHook, bareRepository, commitLeak, pushRejected } from './pushes/servers.ts';

/** A three-file push onto a long history, to a bare repository. */
export default async function* () {
  const history = await longHistory();
  const baseline = addEmptyNodeHook(await bareRepository(history.path));
  const guarded = await addOurHook(await bareRepository(history.path));

  const { ours, empty } = await interleave(
    { ours: () => history.push(guarded), empty: () => history.push(baseline) },
    { rounds: 100, prepare: () => history.commitThreeFiles() },
  );
  await pushRejected(history.path, guarded, await commitLeak(history));
  yield timeRatio('Clean three-file push, over an empty Node hook', ours, empty, atMost(1.6));
}
