// Holds what an engine listed against what the repository's manifests declare.
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { packageKey } from '../../advisories/keys.ts';
import { isForeign, type Uncovered } from '../../findings/uncovered.ts';
import { textOf } from '../../reports/json.ts';
import { offThread } from '../off-thread.ts';
import { filesBelow, type PackageSource, readJson } from '../packages.ts';
import { type Declarations, type Declared, FORMATS, type ManifestFormat } from './formats.ts';

interface Manifest extends Declarations {
  path: string;
  format: ManifestFormat;
  isUnreadable?: boolean;
}

const formatOf = (path: string): ManifestFormat | undefined => FORMATS.find((one) => one.path.test(`/${path}`));

/** Without the dependencies that are themselves in the repository. */
function manifestsIn(tree: string): Manifest[] {
  const manifests = filesBelow(tree).flatMap((path): Manifest[] => {
    const format = formatOf(path);
    if (!format || /(^|\/)node_modules\//.test(path)) return [];
    try {
      return [{ path, format, ...format.read(textOf(readFileSync(join(tree, path)))) }];
    } catch {
      return [{ path, format, dependencies: [], isUnreadable: true }];
    }
  });
  const keyOf = ({ format }: Manifest, name: string): string => packageKey({ ecosystem: format.ecosystem, name });
  const own = new Set(manifests.flatMap((one) => (one.own && !isForeign(one.path) ? [keyOf(one, one.own)] : [])));
  for (const one of manifests) one.dependencies = one.dependencies.filter(({ name }) => !own.has(keyOf(one, name)));
  return manifests;
}

function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}

/** Says whether a source in a manifest's folder, or above it, lists a dependency; without one, any of its ecosystem. */
function listedBy(sources: PackageSource[]): (manifest: Manifest, dependency?: Declared) => boolean {
  const listed = new Set<string>();
  for (const { source, packages } of sources) {
    const folder = dirname(join('.', source.path)).replace(/(^|\/)requirements$/, '') || '.';
    for (const { package: one } of packages) {
      const key = packageKey(one);
      for (const entry of [one.ecosystem, key, `${key}@${one.version}`]) listed.add(`${folder}\0${entry}`);
    }
  }
  return ({ path, format: { ecosystem } }, dependency) => {
    const key = dependency ? packageKey({ ecosystem, name: dependency.name }) : ecosystem;
    const entry = dependency?.version ? `${key}@${dependency.version}` : key;
    return foldersAbove(path).some((folder) => listed.has(`${folder}\0${entry}`));
  };
}

/** What was found through a lockfile that has since been deleted is not known to be mended. */
function uncoveredIn({ path, format }: Manifest, why: string, names: string[], read: Set<string>): Uncovered {
  const lockfiles = foldersAbove(path).flatMap((folder) => format.lockfiles.map((name) => join(folder, name)));
  const paths = lockfiles.filter((one) => !read.has(one));
  return { subject: path, why, isMinor: isForeign(path), paths, packages: names };
}

const pathsOf = (sources: PackageSource[]): Set<string> => new Set(sources.map(({ source }) => join('.', source.path)));
const namesOf = (dependencies: Declared[]): string[] => dependencies.map(({ name }) => name);
const few = (names: string[]): string => names[0]!.slice(0, 50) + (names[1] ? ` and ${names.length - 1} more` : '');

function unreadable(manifest: Manifest): Uncovered {
  const { path } = manifest;
  return { subject: path, why: 'cannot be read', isMinor: isForeign(path), paths: [path] };
}

/** `pinned` holds the exact versions that osv-scanner did not list. */
export function compareWithManifests(
  tree: string,
  sources: PackageSource[],
): { pinned: PackageSource[]; uncovered: Uncovered[] } {
  const manifests = manifestsIn(tree);
  const pinsOf = ({ path, format: { ecosystem }, dependencies }: Manifest): PackageSource => ({
    source: { path, type: 'lockfile' },
    packages: dependencies.flatMap(({ name, version }) => (version ? [{ package: { ecosystem, name, version } }] : [])),
  });
  // From a requirements file osv-scanner takes a range's lowest version, which says nothing of the one in use.
  const lockfiles = sources.filter(({ source }) => !formatOf(source.path));
  const flat = manifests.filter(({ format }) => format.isFlat).map(pinsOf);
  const isListed = listedBy(sources);
  const isLocked = listedBy([...lockfiles, ...flat]);
  const isFixed = listedBy([...lockfiles, ...manifests.map(pinsOf)]);
  const read = pathsOf(sources);

  const uncovered = manifests.flatMap((manifest): Uncovered[] => {
    if (manifest.isUnreadable) return [unreadable(manifest)];
    const loose = namesOf(manifest.dependencies.filter((one) => !one.version && !isFixed(manifest, one)));
    if (loose.length) return [uncoveredIn(manifest, `no exact version of ${few(loose)}`, loose, read)];
    if (isLocked(manifest)) return [];
    if (manifest.isOpaque) return [uncoveredIn(manifest, 'no lockfile', [], read)];
    if (!manifest.dependencies.length) return [];
    return [{ ...uncoveredIn(manifest, 'indirect dependencies, as there is no lockfile', [], read), isMinor: true }];
  });
  const pinned = manifests.map((one) =>
    pinsOf({ ...one, dependencies: one.dependencies.filter((dependency) => !isListed(one, dependency)) }),
  );
  return { pinned, uncovered: [...uncovered, ...unresolvedPoms(sources)] };
}

/** Offline, osv-scanner has no version for what a parent or a BOM in a registry manages. */
function unresolvedPoms(sources: PackageSource[]): Uncovered[] {
  return sources
    .filter(({ source }) => basename(source.path) === 'pom.xml')
    .map(({ source: { path }, packages }) => {
      const names = packages.filter((one) => !/^\d/.test(one.package.version)).map((one) => one.package.name);
      const why = names.length ? `no exact version of ${few(names)}` : 'indirect dependencies';
      return { subject: path, why, isMinor: !names.length || isForeign(path), packages: names };
    });
}

/** The declared dependencies that are not in syft's listing. */
export function findUnlistedHere({ tree, listing }: { tree: string; listing: string }): {
  uncovered: Uncovered[];
  ownPackages: string[];
} {
  const sources = readJson<PackageSource[]>(listing);
  const manifests = manifestsIn(tree);
  const isListed = listedBy(sources);
  const read = pathsOf(sources);
  const uncovered = manifests.flatMap((manifest): Uncovered[] => {
    if (manifest.isUnreadable) return [unreadable(manifest)];
    const names = namesOf(manifest.dependencies).filter((name) => !isListed(manifest, { name }));
    if (names.length) return [uncoveredIn(manifest, `no lockfile lists ${few(names)}`, names, read)];
    return manifest.isOpaque && !isListed(manifest) ? [uncoveredIn(manifest, 'no lockfile', [], read)] : [];
  });
  return { uncovered, ownPackages: manifests.flatMap(({ own }) => own ?? []) };
}

export const findUnlisted = offThread(import.meta.url, findUnlistedHere);
