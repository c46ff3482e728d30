import { atMost, timeRatio } from './harness/figures.ts';
import { smallPushes } from './pushes/small-push.ts';

/** A three-file push onto a long history, to a bare repository. */
export default async function* ({ commits, rounds = 100 }) {
  const pushes = await smallPushes({ commits });
  const clean = await pushes.clean(rounds);
  yield timeRatio('Clean small push, over an empty Node hook', clean.ours, clean.empty, atMost(1.3));
  const rejected = await pushes.rejected(rounds);
  yield timeRatio('Rejected small push, over an empty Node hook', rejected.ours, rejected.empty, atMost(1.6));
}
