import { mkdir, realpath, symlink } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { foldersUpFrom, type Installation, isPackageName, type LockedPackage } from './lockfile.ts';

/** `lodash/fp/set` is `fp/set` in `lodash`. Undefined for a path or an alias of the repository's own. */
export function splitSpecifier(specifier: string): { name: string; subpath: string } | undefined {
  const parts = specifier.replace(/^npm:|^.*node_modules\/|\?.*$/g, '').split('/');
  const name = parts.splice(0, parts[0]!.startsWith('@') ? 2 : 1).join('/');
  return isPackageName(name) && name !== '~' ? { name, subpath: parts.join('/') } : undefined;
}

/** Node's search for a package, made on the lockfiles, so that a package is fetched only once something needs it. */
export class Layout {
  private readonly packages = new Map<string, LockedPackage>();
  private readonly links = new Map<string, string>();

  constructor(installations: Installation[]) {
    for (const { packages, links } of installations) {
      for (const locked of packages) this.packages.set(locked.path, locked);
      for (const { path, target } of links) if (!this.links.has(path)) this.links.set(path, target);
    }
  }

  /** `workspace` is a folder of the repository. */
  resolve(file: string, name: string): LockedPackage | 'workspace' | undefined {
    for (const folder of foldersUpFrom(posix.dirname(file))) {
      const path = posix.join(folder, 'node_modules', name);
      const target = this.links.get(path);
      const found = this.packages.get(path) ?? (target && (this.packages.get(target) ?? 'workspace'));
      if (found) return found;
    }
    return undefined;
  }

  ownerOf(file: string): LockedPackage | undefined {
    return foldersUpFrom(posix.dirname(file))
      .map((folder) => this.packages.get(folder))
      .find(Boolean);
  }
}

/** Comes after every file is written. Targets are absolute and exist inside `tree`, so no link leads out of it. */
export async function makeLinks(tree: string, links: Installation['links']): Promise<void> {
  for (const { path, target } of links) {
    const real = await realpath(join(tree, target)).catch(() => undefined);
    if (!real) continue;
    await mkdir(dirname(join(tree, path)), { recursive: true });
    await symlink(real, join(tree, path)).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'EEXIST') throw error;
    });
  }
}
