import { longHistory } from '../pushes/history.ts';
import { bareRepository, leakedLine } from '../pushes/servers.ts';
import { fieldOf, pushTo } from './field.ts';
import { FORGEWARD, findPeers } from './peers.ts';

/** Throws unless each scanner gives the verdict: a hook that scans nothing would be fast too. */
async function expectVerdict(field, source, isRejected) {
  for (const scanner of field) {
    const { rejected } = await pushTo(scanner, source);
    if (rejected !== isRejected) {
      throw new Error(`${scanner.name} did not ${isRejected ? 'reject a planted credential' : 'accept a clean push'}`);
    }
  }
}

/** The credential is in the first commit of two, so the net change does not hold it. */
async function plantAndRemove(history) {
  await history.commitThreeFiles(leakedLine());
  await history.git('revert', '--no-edit', 'HEAD');
}

/** On a first push and on a later one. It also fills the peers' caches, which takes time. */
async function prove(scanners) {
  const history = await longHistory(30);
  const field = await fieldOf(scanners, bareRepository, 300);
  await plantAndRemove(history);
  await expectVerdict(field, history.path, true);
  // The server now has that credential, which is no reason to refuse what follows.
  await history.git('commit', '--quiet', '--allow-empty', '--message', 'Change nothing');
  await expectVerdict(field, history.path, false);
  await plantAndRemove(history);
  await expectVerdict(field, history.path, true);
}

const peers = await findPeers();

/** Our hook and then each peer on PATH, all shown to work. Empty when there is no peer. */
export const ENTRANTS = peers.length ? [FORGEWARD, ...peers] : [];
if (peers.length) await prove(ENTRANTS);
