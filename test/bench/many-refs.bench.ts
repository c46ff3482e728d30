import { atMost, timeRatio } from './harness/figures.ts';
import { smallPushes } from './pushes/small-push.ts';

/** A three-file push to a bare repository with 50,000 refs. */
export default async function* ({ commits, rounds = 30 }) {
  const pushes = await smallPushes({ commits, refs: 50_000 });
  const clean = await pushes.clean(rounds);
  yield timeRatio('Clean small push with 50,000 refs, over an empty Node hook', clean.ours, clean.empty, atMost(1.15));
  const rejected = await pushes.rejected(Math.ceil(rounds / 3));
  yield timeRatio('Rejected small push with 50,000 refs, over an empty Node hook', rejected.ours, rejected.empty);
}
