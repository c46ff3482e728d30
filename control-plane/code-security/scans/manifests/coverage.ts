// Holds what an engine listed against what the repository's manifests declare.
import { basename, join } from 'node:path';
import { packageKey } from '../../advisories/keys.ts';
import { isForeign, type Uncovered } from '../../findings/uncovered.ts';
import { offThread } from '../off-thread.ts';
import { type PackageSource, readJson } from '../packages.ts';
import type { Declared } from './formats.ts';
import { type Manifest, manifestsIn } from './find.ts';

const keyOf = ({ format: { ecosystem } }: Manifest, name: string): string => packageKey({ ecosystem, name });
const namesOf = (dependencies: Declared[]): string[] => dependencies.map(({ name }) => name);
const few = (names: string[]): string => names[0]!.slice(0, 50) + (names[1] ? ` and ${names.length - 1} more` : '');

class Listing {
  /** For each file that the engine read, its packages' keys, also with `@version`. */
  readonly #keys = new Map<string, Set<string>>();
  readonly #ownKeys: Set<string>;

  constructor(sources: PackageSource[], manifests: Manifest[]) {
    for (const { source, packages } of sources) {
      const keys = packages.flatMap(({ package: one }) => [packageKey(one), `${packageKey(one)}@${one.version}`]);
      this.#keys.set(join('.', source.path), new Set(keys));
    }
    this.#ownKeys = new Set(manifests.flatMap((one) => (one.own && !isForeign(one.path) ? [keyOf(one, one.own)] : [])));
  }

  has = (path: string, key: string): boolean => this.#keys.get(path)?.has(key) ?? false;
  isLocked = ({ lockfiles }: Manifest): boolean => lockfiles.some((path) => this.#keys.has(path));

  /** The dependencies that its lockfile does not settle. A lockfile links the repository's own packages, unlisted. */
  unlocked(manifest: Manifest): Declared[] {
    return manifest.dependencies.filter(({ name }) => {
      const key = keyOf(manifest, name);
      const isOwn = this.isLocked(manifest) ? this.#ownKeys.has(key) : key === keyOf(manifest, manifest.own ?? '');
      return !isOwn && !manifest.lockfiles.some((path) => this.has(path, key));
    });
  }

  /** What was found through a lockfile that has since been deleted is not known to be mended. */
  gap({ path, lockfiles }: Manifest, why: string, packages: string[] = []): Uncovered {
    return {
      subject: path,
      why,
      isMinor: isForeign(path),
      paths: lockfiles.filter((one) => !this.#keys.has(one)),
      packages,
    };
  }
}

function unreadable({ path }: Manifest): Uncovered {
  return { subject: path, why: 'cannot be read', isMinor: isForeign(path), paths: [path] };
}

/** `pinned` holds the exact versions that osv-scanner did not list. */
export function compareWithManifests(
  tree: string,
  sources: PackageSource[],
): { pinned: PackageSource[]; uncovered: Uncovered[] } {
  const manifests = manifestsIn(tree);
  const listing = new Listing(sources, manifests);

  function gapsOf(manifest: Manifest): Uncovered[] {
    if (manifest.isUnreadable) return [unreadable(manifest)];
    const unlocked = listing.unlocked(manifest);
    // Not what osv-scanner lists for a requirements file: of a range it takes the lowest version.
    const pins = manifest.peers.flatMap(({ dependencies }) => dependencies.filter(({ version }) => version));
    const fixed = new Set(namesOf(pins).map((name) => keyOf(manifest, name)));
    const loose = namesOf(unlocked.filter(({ name, version }) => !version && !fixed.has(keyOf(manifest, name))));
    if (loose.length) return [listing.gap(manifest, `no exact version of ${few(loose)}`, loose)];
    if (listing.isLocked(manifest)) return [];
    if (manifest.isOpaque) return [listing.gap(manifest, 'no lockfile that is read')];
    if (
      manifest.format.isFlat ||
      unlocked.every(({ name }) => fixed.has(keyOf(manifest, name)) && manifest.format.ecosystem === 'PyPI')
    )
      return [];
    return [{ ...listing.gap(manifest, 'indirect dependencies, as there is no lockfile'), isMinor: true }];
  }
  function pinsOf(manifest: Manifest): PackageSource {
    const { path, format } = manifest;
    const packages = listing.unlocked(manifest).flatMap(({ name, version }) => {
      const isNew = version && !listing.has(path, `${keyOf(manifest, name)}@${version}`);
      return isNew ? [{ package: { ecosystem: format.ecosystem, name, version } }] : [];
    });
    return { source: { path, type: 'lockfile' }, packages };
  }
  return { pinned: manifests.map(pinsOf), uncovered: [...manifests.flatMap(gapsOf), ...unresolvedPoms(sources)] };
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
export function findUnlistedHere({ tree, listing: file }: { tree: string; listing: string }): {
  uncovered: Uncovered[];
  ownPackages: string[];
} {
  const manifests = manifestsIn(tree);
  const listing = new Listing(readJson<PackageSource[]>(file), manifests);
  const uncovered = manifests.flatMap((manifest): Uncovered[] => {
    if (manifest.isUnreadable) return [unreadable(manifest)];
    const isListed = (name: string): boolean =>
      [manifest, ...manifest.peers].some(({ path }) => listing.has(path, keyOf(manifest, name)));
    const names = namesOf(listing.unlocked(manifest)).filter((name) => !isListed(name));
    if (names.length) return [listing.gap(manifest, `no lockfile lists ${few(names)}`, names)];
    return manifest.isOpaque && !listing.isLocked(manifest) ? [listing.gap(manifest, 'no lockfile that is read')] : [];
  });
  return { uncovered, ownPackages: manifests.flatMap(({ own }) => own ?? []) };
}

export const findUnlisted = offThread(import.meta.url, findUnlistedHere);
