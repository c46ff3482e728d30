import { existsSync, readdirSync } from 'node:fs';
import type { Addon, GitObject, NativePack } from '../../../signatures/native/addon.ts';
import { unlessLeftToGit } from './left-to-git.ts';

/** Each keeps a file open. */
const MOST_PACKS = 64;

/** The packs in a folder of objects, as paths without an extension. */
export function packsIn(objects: string): string[] {
  const names = unlessLeftToGit(() => readdirSync(`${objects}/pack`)) ?? [];
  return names.filter((name) => name.endsWith('.idx')).map((name) => `${objects}/pack/${name.slice(0, -4)}`);
}

/** Reads the loose objects of a push, and the repository's own, loose or packed. Alternates are left to git. */
export class ObjectStore {
  readonly #addon: Addon;
  readonly #quarantine: string;
  readonly #objects: string;
  #packs: NativePack[] | undefined;

  constructor(addon: Addon, quarantine: string) {
    this.#addon = addon;
    this.#quarantine = quarantine;
    this.#objects = quarantine.slice(0, quarantine.lastIndexOf('/'));
  }

  isLooseInPush(id: string): boolean {
    return existsSync(loosePath(this.#quarantine, id));
  }

  /** Undefined for what is left to git. */
  read(id: string): GitObject | undefined {
    const addon = this.#addon;
    return (
      addon.readLoose(loosePath(this.#quarantine, id)) ??
      addon.readLoose(loosePath(this.#objects, id)) ??
      this.#packed(id)
    );
  }

  #packed(id: string): GitObject | undefined {
    const addon = this.#addon;
    this.#packs ??= packsIn(this.#objects)
      .slice(0, MOST_PACKS)
      .flatMap((path) => addon.openPack(path) ?? []);
    for (const pack of this.#packs) {
      const place = addon.findInPack(pack, id);
      if (place !== -1) return addon.readPacked(pack, place);
    }
    return undefined;
  }
}

function loosePath(objects: string, id: string): string {
  return `${objects}/${id.slice(0, 2)}/${id.slice(2)}`;
}
