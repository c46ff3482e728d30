import { mkdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { ScriptFrame } from '../verdict.ts';
import { type Checkout, copyCode, readCheckout } from './checkout.ts';
import { Layout, makeLinks } from './layout.ts';
import { type Installation, idOf } from './lockfile.ts';
import type { Registry } from './registry.ts';
import { type Doubt, ImportGraph, type Use } from './import-graph.ts';
import { packageFetcher } from './tarball.ts';

export interface PrepareInput {
  folder: string;
  scratch: string;
  registry: Registry;
  packages: { name: string; version: string; isTraced: boolean }[];
}

/** The repository's code with its dependencies, ready for Jelly, and what its imports show. */
export interface Tree {
  path: string;
  installations: Installation[];
  /** The folders that have a lockfile of any kind. */
  projects: string[];
  entries: string[];
  /** The names of the packages on the way to a traced one. No other can add a path, so Jelly reads no other. */
  onTheWay: string[];
  importChains: Map<string, ScriptFrame[]>;
  uses: Use[];
  doubts: Doubt[];
}

export interface Prepared {
  trees: Tree[];
  /** Lockfiles that cannot be installed, with the names among the asked packages that they may hold. */
  unusable: { manifest: string; fault: string; names: string[] }[];
}

/** Two lockfiles in one folder describe two trees. Nearly always there is one round. */
function roundsOf(installations: Installation[]): Installation[][] {
  const byFolder = new Map<string, Installation[]>();
  for (const each of installations) {
    const folder = posix.dirname(each.manifest);
    byFolder.set(folder, [...(byFolder.get(folder) ?? []), each]);
  }
  const groups = [...byFolder.values()];
  const length = Math.max(0, ...groups.map((group) => group.length));
  return Array.from({ length }, (_, round) => groups.map((group) => group[round] ?? group[0]!));
}

async function buildTree(
  input: PrepareInput,
  whole: Checkout,
  installations: Installation[],
  path: string,
): Promise<Tree> {
  const { folder, registry, packages } = input;
  const projects = [...installations, ...whole.unusable].map(({ manifest }) => posix.dirname(manifest));
  const traced = new Set(packages.filter(({ isTraced }) => isTraced).map(idOf));
  await mkdir(path);
  await copyCode(folder, whole, path);
  const layout = new Layout(installations);
  const graph = new ImportGraph({
    folder,
    tree: path,
    checkout: whole,
    layout,
    traced,
    fetchPackage: packageFetcher(registry, path),
  });
  await graph.run();
  await makeLinks(path, [...installations.flatMap(({ links }) => links), ...whole.links]);

  const { loaders, uses, doubts } = graph;
  const onTheWay = new Set([...loaders].flatMap(([locked, by]) => (traced.has(idOf(locked)) ? [...by] : [])));
  for (const locked of onTheWay) for (const loader of loaders.get(locked) ?? []) onTheWay.add(loader);
  const names = [...new Set([...onTheWay].map(({ name }) => name))];
  return {
    path,
    installations,
    projects,
    entries: whole.sources,
    onTheWay: names,
    importChains: graph.importChains(),
    uses,
    doubts,
  };
}

export async function prepare(input: PrepareInput): Promise<Prepared> {
  const checkout = await readCheckout(input.folder);
  const asked = new Set(input.packages.map(idOf));
  const trees: Tree[] = [];
  for (const [round, installations] of roundsOf(checkout.installations).entries()) {
    if (!installations.some(({ packages }) => packages.some((locked) => asked.has(idOf(locked))))) continue;
    trees.push(await buildTree(input, checkout, installations, join(input.scratch, `tree-${round}`)));
  }
  const names = [...new Set(input.packages.map(({ name }) => name))];
  const unusable = checkout.unusable.map(({ manifest, fault, text }) => ({
    manifest,
    fault,
    names: names.filter((name) => text.includes(name)),
  }));
  if (checkout.installations.length + unusable.length === 0) {
    unusable.push({ manifest: 'package.json', fault: 'there is no lockfile', names });
  }
  return { trees, unusable };
}
