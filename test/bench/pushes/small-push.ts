import { mustRun } from '../../support/run.ts';
import { interleave } from '../harness/rounds.ts';
import { addRefs, longHistory } from './history.ts';
import { addEmptyNodeHook, addOurHook, bareRepository, leakedLine, pushRejected } from './servers.ts';

/** Times three-file pushes to our hook and to an empty Node hook. Each method gives `{ ours, empty }`. */
export async function smallPushes({ commits, refs = 0 }) {
  const history = await longHistory(commits);
  const server = async () => {
    const repository = await bareRepository(history.path);
    return refs ? addRefs(repository, refs) : repository;
  };
  const baseline = addEmptyNodeHook(await server());
  const guarded = await addOurHook(await server());
  const empty = () => history.push(baseline);

  return {
    clean: (rounds) =>
      interleave({ ours: () => history.push(guarded), empty }, { rounds, prepare: () => history.commitThreeFiles() }),

    /** The empty hook accepts the push, so its branch is put back each round. */
    async rejected(rounds) {
      const tip = await history.git('rev-parse', 'main');
      let place;
      const prepare = async () => {
        await history.git('reset', '--quiet', '--hard', tip);
        await mustRun('git', ['update-ref', 'refs/heads/main', tip], { cwd: baseline });
        place = await history.commitThreeFiles(leakedLine());
      };
      return interleave({ ours: () => pushRejected(history.path, guarded, place), empty }, { rounds, prepare });
    },
  };
}
