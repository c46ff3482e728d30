import { posix } from 'node:path';

/** A package from the registry. Paths are relative to the repository's root. */
export interface LockedPackage {
  path: string;
  name: string;
  version: string;
  integrity?: string;
  hasProgram: boolean;
  /** Comes inside another's tarball, or is a build for one platform. */
  needsNoFetch: boolean;
}

/** The tree that the package manager would make. */
export interface Installation {
  manifest: string;
  packages: LockedPackage[];
  links: { path: string; target: string }[];
}

const NAME = /^(@[\w~-][\w.~-]*\/)?[\w~-][\w.~-]*$/;
const VERSION = /^\d+\.\d+\.\d+([-+][\w.+-]+)?$/;

export const isPackageName = (name: string): boolean => NAME.test(name);

export const idOf = ({ name, version }: { name: string; version: string }): string => `${name}@${version}`;

/** Both go into the address of the tarball. */
export function requireRegistryPackage(name: string, version: string): void {
  if (!NAME.test(name) || !VERSION.test(version)) throw new Error('a dependency does not come from a registry');
}

export function pathInside(folder: string, path: string): string {
  const joined = posix.join(folder, path).replace(/(.)\/$/, '$1');
  if (posix.isAbsolute(path) || /^\.\.(\/|$)/.test(joined)) throw new Error('a dependency is outside the repository');
  return joined;
}

/** The folder and each one above it, ending with `.`. */
export function foldersUpFrom(folder: string): string[] {
  return folder === '.' ? ['.'] : [folder, ...foldersUpFrom(posix.dirname(folder))];
}

/** The folder of the nearest lockfile at or above a file. */
export function projectOf(file: string, projects: string[]): string | undefined {
  return foldersUpFrom(posix.dirname(file)).find((folder) => projects.includes(folder));
}
