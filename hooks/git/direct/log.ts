import { existsSync } from 'node:fs';
import type { Change, Commit } from '../changes.ts';
import { expect, unlessLeftToGit } from './left-to-git.ts';
import type { ObjectStore } from './object-store.ts';
import { tipOf } from './refs.ts';
import { diffTrees } from './tree-diff.ts';

/** Past any of these git is quicker, and has a deadline: a few trees can describe billions of files. */
const MOST = { refs: 20, reads: 400, bytes: 4 * 1024 * 1024, changes: 2000 };
/** How far behind HEAD the start of a branch is looked for. */
const MOST_STEPS_BEHIND_HEAD = 30;

interface CommitHeader {
  tree: string;
  parents: string[];
}

/**
 * Lists the usual push without git: loose commits in a line, on top of what HEAD or one of `refs` reaches. Every commit
 * that is new is among them. Undefined for any other push, such as one with a merge, a root commit or a tag object.
 */
export function newCommits(
  store: ObjectStore,
  tips: string[],
  refs: string[],
  gitDir = process.env.GIT_DIR ?? '.',
): Commit[] | undefined {
  return unlessLeftToGit(() => {
    expect(tips.length <= MOST.refs && refs.length <= MOST.refs && !hasAlteredParents(gitDir));
    const read = boundedReader(store);
    const headerOf = headerReader(read);
    const isOnServer = serverHistory(gitDir, refs, headerOf);

    const commits = new Map<string, Commit>();
    let changeCount = 0;
    for (const tip of tips) {
      for (let id = tip; !commits.has(id); ) {
        const { tree, parents } = headerOf(id);
        if (isOnServer(id, store.isLooseInPush(id))) break;
        expect(parents.length === 1 && store.isLooseInPush(id));
        const changes: Change[] = [];
        commits.set(id, { id, parents, changes });
        id = parents[0]!;
        diffTrees(
          (treeId) => read(treeId, 'tree'),
          { before: headerOf(id).tree, after: tree },
          (change) => {
            expect(++changeCount <= MOST.changes);
            changes.push(change);
          },
        );
      }
    }
    return [...commits.values()];
  });
}

/** In a shallow or grafted history, git does not go by the parents that a commit names. */
function hasAlteredParents(gitDir: string): boolean {
  const { GIT_SHALLOW_FILE, GIT_GRAFT_FILE } = process.env;
  return (
    Boolean(GIT_SHALLOW_FILE || GIT_GRAFT_FILE) ||
    ['shallow', 'info/grafts'].some((name) => existsSync(`${gitDir}/${name}`))
  );
}

function boundedReader(store: ObjectStore): (id: string, type: string) => Buffer {
  const contents = new Map<string, Buffer>();
  let reads = 0;
  let bytes = 0;
  return (id, type) => {
    let content = contents.get(type + id);
    if (!content) {
      const object = store.read(id);
      expect(object?.[0] === type);
      content = object[1];
      contents.set(type + id, content);
    }
    bytes += content.length;
    expect(++reads <= MOST.reads && bytes <= MOST.bytes);
    return content;
  };
}

function headerReader(read: (id: string, type: string) => Buffer): (id: string) => CommitHeader {
  return (id) => {
    const text = read(id, 'commit').toString('latin1');
    const [, tree, parentLines] = /^tree ([0-9a-f]{40})\n((?:parent [0-9a-f]{40}\n)*)author /.exec(text) ?? [];
    expect(tree && parentLines !== undefined);
    const parents = parentLines
      .split('\n')
      .slice(0, -1)
      .map((line) => line.slice('parent '.length));
    return { tree, parents };
  };
}

/** Goes by what the refs hold now, never by the old ids that the client claims. */
function serverHistory(
  gitDir: string,
  refs: string[],
  headerOf: (id: string) => CommitHeader,
): (id: string, isInPush: boolean) => boolean {
  const known = new Set(refs.map((ref) => tipOf(gitDir, ref)));
  let behindHead: string | undefined;
  let steps = 0;
  return (id, isInPush) => {
    while (!known.has(id) && !isInPush && steps < MOST_STEPS_BEHIND_HEAD) {
      behindHead = steps++ === 0 ? tipOf(gitDir, 'HEAD') : headerOf(behindHead!).parents[0];
      expect(behindHead);
      known.add(behindHead);
    }
    return known.has(id);
  };
}
