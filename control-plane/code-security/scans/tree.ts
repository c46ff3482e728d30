import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { ScanFailure } from './failure.ts';
import { offThread } from './off-thread.ts';
import { sizeGuard } from './scratch.ts';

/** Semgrep has no flag to disregard its ignore files, and a `.git` would give git-aware engines a configuration. */
const LEFT_OUT = new Set(['.git', '.semgrepignore']);
/** Each would have to be written, since an engine takes a folder. */
const MAX_REPEATED_PATHS = 50_000;

export interface TreeRequest {
  gitdir: string;
  commit: string;
  into: string;
  maxBytes: number;
}

/** Writes a commit's plain files and nothing else: no link, no submodule, no filter, no hook. */
export async function writeTreeHere({ gitdir, commit, into, maxBytes }: TreeRequest): Promise<void> {
  const { readBlob, readTree } = await import('isomorphic-git');
  const repository = { fs, gitdir, cache: {} };
  const count = sizeGuard('the tree', maxBytes);
  fs.mkdirSync(into, { recursive: true });

  const sizes = new Map<string, number>();
  let distinct = 0;
  /** Reads each tree once, however often it is named. */
  async function pathsIn(oid: string): Promise<number> {
    if (sizes.has(oid)) return sizes.get(oid)!;
    const { tree } = await readTree({ ...repository, oid });
    let paths = tree.length;
    distinct += tree.length;
    for (const entry of tree) if (entry.type === 'tree') paths += await pathsIn(entry.oid);
    sizes.set(oid, paths);
    return paths;
  }

  const pending = [{ oid: commit, folder: into }];
  try {
    if ((await pathsIn(commit)) - distinct > MAX_REPEATED_PATHS) {
      throw new ScanFailure(`the tree repeats its folders at more than ${MAX_REPEATED_PATHS} paths`);
    }
    for (let next = pending.pop(); next; next = pending.pop()) {
      for (const { path: name, oid, type, mode } of (await readTree({ ...repository, oid: next.oid })).tree) {
        if (LEFT_OUT.has(name.toLowerCase())) continue;
        const path = join(next.folder, name);
        if (dirname(path) !== next.folder) throw new ScanFailure('the tree holds a name that leaves its folder');
        const isFile = type === 'blob' && mode !== '120000';
        const content = isFile ? (await readBlob({ ...repository, oid })).blob : undefined;
        count(content?.length ?? 0);
        if (content) fs.writeFileSync(path, content, { flag: 'wx' });
        else if (type === 'tree') {
          fs.mkdirSync(path);
          pending.push({ oid, folder: path });
        }
      }
    }
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (!['UnsafeFilepathError', 'EEXIST', 'ENAMETOOLONG'].includes(code)) throw error;
    throw new ScanFailure('the tree holds a file name that is unsafe, repeated or too long');
  }
}

export const writeTree = offThread(import.meta.url, writeTreeHere);
