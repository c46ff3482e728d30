import { Deadline } from '../deadline.ts';
import { rangeArguments } from '../git/changes.ts';
import { Git } from '../git/git.ts';
import { type RefUpdate, rangesOf } from '../push.ts';
import type { PushScan } from '../scan/push-scan.ts';
import type { Judged } from './findings.ts';
import type { Remedy } from './outcome.ts';

const HINT_SECONDS = 5;

export async function remedyFor(blocked: Judged[], updates: RefUpdate[], scan: PushScan): Promise<Remedy> {
  const discoveries = blocked.map(({ discovery }) => discovery);
  const oldest = discoveries.find(({ isRootCommit }) => isRootCommit !== undefined);
  const isTip = updates.every(({ newId }) => newId === oldest?.object);
  const [merges, tipsAreClean] = await Promise.all([
    oldest && !isTip ? newMerges(updates) : new Set<string>(),
    scan.areTipsFreeOf(discoveries),
  ]);
  return {
    oldestCommit: oldest?.object,
    isRoot: oldest?.isRootCommit === true,
    isTip,
    tipsAreClean,
    hasMerges: merges.size > 0,
    isInMerge: discoveries.some(({ object }) => object !== undefined && merges.has(object)),
    hasTags: updates.some(({ ref }) => ref.startsWith('refs/tags/')),
  };
}

async function newMerges(updates: RefUpdate[]): Promise<Set<string>> {
  const { exact } = rangesOf(updates);
  const git = new Git(new Deadline(HINT_SECONDS));
  // Only a hint in the message depends on this.
  const listing = await git.text(['rev-list', '--merges', ...rangeArguments(exact)], exact.revisions).catch(() => '');
  return new Set(listing.split('\n').filter(Boolean));
}
