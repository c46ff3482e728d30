import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { baseEcosystem, packageKey, type PackageName } from '../advisories/keys.ts';
import type { Uncovered } from '../findings/uncovered.ts';

export interface Package extends PackageName {
  version: string;
}

/** The packages of one lockfile, binary or package database, as in osv-scanner's JSON. */
export interface PackageSource {
  source: { path: string; type: string };
  packages: { package: Package }[];
}

export interface Listing {
  /** A file of `PackageSource[]`. */
  path: string;
  /** The keys of its packages, by ecosystem. */
  keys: Map<string, string[]>;
  gap?: string;
  uncovered?: Uncovered[];
}

/** Leaves out links and all else that is no plain file. */
export function filesBelow(tree: string, folder = ''): string[] {
  return readdirSync(join(tree, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesBelow(tree, path) : entry.isFile() ? [path] : [];
  });
}

export const readJson = <Content>(path: string): Content => JSON.parse(readFileSync(path, 'utf8')) as Content;

/** A package with no version, such as one linked from a folder, can match no advisory. */
export function writeListing(path: string, sources: PackageSource[]): Listing {
  const keys = new Map<string, string[]>();
  for (const source of sources) {
    source.packages = source.packages.filter(({ package: { ecosystem, version } }) => ecosystem && version);
    for (const { package: found } of source.packages) {
      const ecosystem = baseEcosystem(found.ecosystem);
      if (!keys.has(ecosystem)) keys.set(ecosystem, []);
      keys.get(ecosystem)!.push(packageKey(found));
    }
  }
  writeFileSync(path, JSON.stringify(sources));
  return { path, keys };
}
