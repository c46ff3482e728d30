// Finds a tree's manifests, and for each the files that may fix its dependencies' versions.
import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import picomatch from 'picomatch';
import { textOf } from '../../reports/json.ts';
import { filesBelow } from '../packages.ts';
import { type Declarations, FORMATS, type ManifestFormat, REQUIREMENTS } from './formats.ts';

export interface Manifest extends Declarations {
  path: string;
  format: ManifestFormat;
  isUnreadable?: boolean;
  /** Where its lockfile would be: beside it, or at the top of its workspace. */
  lockfiles: string[];
  /** Other manifests whose exact versions hold for it too. */
  peers: Manifest[];
}

function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}

function read(tree: string, path: string, format: ManifestFormat): Manifest {
  const empty = { path, format, lockfiles: [], peers: [], dependencies: [] };
  try {
    return { ...empty, ...format.read(textOf(readFileSync(join(tree, path))), path) };
  } catch {
    return { ...empty, isUnreadable: true };
  }
}

/** A folder of requirements files speaks for the one above. */
const homeOf = (path: string): string => dirname(path).replace(/(^|\/)requirements$/, '') || '.';

function isMember({ path }: Manifest, top: Manifest): boolean {
  const globs = top.members?.filter((glob) => /^[^!]/.test(glob)).map((glob) => join(glob, '.')) ?? [];
  return picomatch.isMatch(relative(dirname(top.path), dirname(path)), globs, { noextglob: true });
}

export function manifestsIn(tree: string): Manifest[] {
  const files = new Set(filesBelow(tree).filter((path) => !/(^|\/)node_modules\//.test(path)));
  const byPath = new Map<string, Manifest>();
  for (const path of files) {
    const format = FORMATS.find((one) => one.path.test(`/${path}`));
    if (format) byPath.set(path, read(tree, path, format));
  }
  for (const manifest of byPath.values()) {
    for (const path of (manifest.includes ?? []).map((name) => join(dirname(manifest.path), name))) {
      if (!files.has(path)) manifest.isOpaque = true;
      else manifest.peers.push(byPath.get(path) ?? byPath.set(path, read(tree, path, REQUIREMENTS)).get(path)!);
    }
  }

  const byHome = new Map<string, Manifest[]>();
  for (const one of byPath.values()) byHome.set(homeOf(one.path), [...(byHome.get(homeOf(one.path)) ?? []), one]);
  for (const manifest of byPath.values()) {
    const { path, format } = manifest;
    const around = foldersAbove(path).flatMap((folder) => byHome.get(folder) ?? []);
    const kin = around.filter((one) => one.format.ecosystem === format.ecosystem);
    const tops = kin.filter((top) => isMember(manifest, top)).map((top) => dirname(top.path));
    manifest.lockfiles = [homeOf(path), ...tops].flatMap((folder) =>
      format.lockfiles.map((name) => join(folder, name)),
    );
    manifest.peers.push(
      ...kin.filter((one) => (one.format.isFlat ? homeOf(one.path) === homeOf(path) : one.path.endsWith('.props'))),
    );
  }
  return [...byPath.values()];
}
