import { loadAddon } from '../native/addon.ts';
import { anchorsOf, type Pack } from '../pack.ts';
import type { Engine, Lead } from './engine.ts';

/** `pack` is called only once something matches: most pushes never need the rules themselves. */
export function vectorscanEngine(addonPath: string, database: Buffer, pack: () => Pack): Engine {
  const addon = loadAddon(addonPath);
  const scanner = addon.open(database);
  let anchors: ReturnType<typeof anchorsOf> | undefined;

  return {
    name: 'vectorscan',
    native: { addon, scanner },
    leads(bytes) {
      const clusters = addon.scan(scanner, bytes);
      const leads: Lead[] = [];
      for (let index = 0; clusters && index < clusters.length; index += 3) {
        anchors ??= anchorsOf(pack());
        const { rule, anchor } = anchors[clusters[index]!]!;
        leads.push({ rule, first: Math.max(0, clusters[index + 1]! - anchor.reach), last: clusters[index + 2]! });
      }
      return leads;
    },
  };
}
