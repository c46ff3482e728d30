import { startGitea } from '../support/gitea.ts';
import { atMost, timeRatio } from './harness/figures.ts';
import { interleave } from './harness/rounds.ts';
import { longHistory } from './pushes/history.ts';
import { leakedLine, pushRejected, requireVectorscan } from './pushes/servers.ts';

/** A three-file push onto a long history, over HTTP. Protection covers a whole forge, so the baseline is a second one. */
export default async function* ({ commits, rounds = 80 }) {
  const history = await longHistory(commits);
  const forges = [];
  const startForge = async () => {
    const gitea = await startGitea();
    forges.push(gitea);
    await gitea.api.call('POST', '/orgs/acme/repos', { name: 'app' });
    await history.push(gitea.cloneUrl('acme/app'));
    return { gitea, url: gitea.cloneUrl('acme/app') };
  };

  try {
    const stock = await startForge();
    const guarded = await startForge();
    requireVectorscan(await guarded.gitea.protect());
    const { ours, without } = await interleave(
      { ours: () => history.push(guarded.url), without: () => history.push(stock.url) },
      { rounds, prepare: () => history.commitThreeFiles() },
    );
    await pushRejected(history.path, guarded.url, await history.commitThreeFiles(leakedLine()));
    yield timeRatio('Clean three-file push through Gitea, over one without our hook', ours, without, atMost(1.15));
  } finally {
    for (const gitea of forges) await gitea.stop();
  }
}
