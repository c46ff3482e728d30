import type { Change } from '../changes.ts';
import { expect } from './left-to-git.ts';

const ID_BYTES = 20;
const FOLDER = '40000';
const SUBMODULE = '160000';
const MODES = [FOLDER, '100644', '100755', '120000', SUBMODULE];

interface TreeEntry {
  mode: string;
  /** A folder's ends in a slash, which is also how git sorts it. */
  name: string;
  id: string;
}

/** A tree's entries, one at a time. */
class Cursor {
  readonly bytes: Buffer;
  /** The same bytes, since strings are quicker to search and compare in code that runs only once. */
  readonly text: string;
  at = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
    this.text = bytes.toString('latin1');
  }

  /** The current entry as it is stored. Empty at the end. */
  record(): string {
    if (this.at === this.text.length) return '';
    const end = this.text.indexOf('\0', this.at) + 1 + ID_BYTES;
    expect(end > this.at + ID_BYTES && end <= this.text.length);
    return this.text.slice(this.at, end);
  }

  entry(): TreeEntry | undefined {
    const record = this.record();
    if (!record) return undefined;
    const space = record.indexOf(' ');
    const mode = record.slice(0, space);
    const name = record.slice(space + 1, -ID_BYTES - 1);
    expect(MODES.includes(mode) && name && !name.includes('/'));
    const end = this.at + record.length;
    return { mode, name: mode === FOLDER ? `${name}/` : name, id: this.bytes.toString('hex', end - ID_BYTES, end) };
  }

  advance(): void {
    this.at += this.record().length;
  }
}

/** Reports what differs between two trees, as `git diff-tree -r` does and in its order. */
export function diffTrees(
  readTree: (id: string) => Buffer,
  trees: { before: string | undefined; after: string | undefined },
  report: (change: Change) => void,
  folder = '',
): void {
  const open = (id: string | undefined): Cursor => new Cursor(id ? readTree(id) : Buffer.alloc(0));
  const [old, now] = [open(trees.before), open(trees.after)];
  for (;;) {
    for (let same = now.record(); same && old.text.startsWith(same, old.at); same = now.record()) {
      old.at += same.length;
      now.at += same.length;
    }
    let [before, after] = [old.entry(), now.entry()];
    if (before && after && before.name !== after.name) {
      if (before.name < after.name) after = undefined;
      else before = undefined;
    }
    const name = (after ?? before)?.name;
    if (name === undefined) return;
    if (before) old.advance();
    if (after) now.advance();

    const path = folder + name;
    if (name.endsWith('/')) {
      diffTrees(readTree, { before: before?.id, after: after?.id }, report, path);
    } else {
      const oldBlob = blobOf(before);
      report({ path, blob: blobOf(after), oldBlobs: oldBlob ? [oldBlob] : [] });
    }
  }
}

function blobOf(entry: TreeEntry | undefined): string | undefined {
  return entry?.mode === SUBMODULE ? undefined : entry?.id;
}
