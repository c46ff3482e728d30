import { anchorsOf, type Pack } from '../pack.ts';
import type { Engine, Lead } from './engine.ts';

interface ScannerAddon {
  /** Throws when the database is damaged, or was made for another library version or processor. */
  open(database: Buffer): object;
  /** Triples of an expression's id and the first and last end offsets in a cluster of its matches. */
  scan(scanner: object, bytes: Buffer): Uint32Array;
  sha256(bytes: Buffer): Buffer;
}

export function loadAddon(path: string): ScannerAddon {
  const loaded = { exports: {} };
  process.dlopen(loaded, path);
  return loaded.exports as ScannerAddon;
}

/** `pack` is called only once something matches: most pushes never need the rules themselves. */
export function vectorscanEngine(addonPath: string, database: Buffer, pack: () => Pack): Engine {
  const addon = loadAddon(addonPath);
  const scanner = addon.open(database);
  let anchors: ReturnType<typeof anchorsOf> | undefined;

  return {
    name: 'vectorscan',
    leads(bytes) {
      const clusters = addon.scan(scanner, bytes);
      const leads: Lead[] = [];
      for (let index = 0; index < clusters.length; index += 3) {
        anchors ??= anchorsOf(pack());
        const { rule, anchor } = anchors[clusters[index]!]!;
        leads.push({ rule, first: Math.max(0, clusters[index + 1]! - anchor.reach), last: clusters[index + 2]! });
      }
      return leads;
    },
  };
}
