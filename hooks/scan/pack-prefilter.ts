import type { Scanner } from '../../signatures/scanner.ts';
import type { Prefilter } from '../../signatures/prefilter.ts';
import type { Deadline } from '../deadline.ts';
import { CLEAN, gitAddonOf, UNPROVEN } from '../git/addon.ts';

/** Tells for each id whether its object is proven clean. Guarding work costs a thread, so ask for many at once. */
export type Prover = (ids: string[]) => boolean[];

/**
 * Proves as many of a pack's objects clean as it can by the deadline, and tells which. It decides nothing about the rest,
 * nor about which objects a push brings, so however it ends it can cost no finding.
 */
export async function prefilterPack(
  path: string,
  prefilter: Prefilter,
  scanner: Scanner,
  deadline: Deadline,
): Promise<Prover> {
  const addon = gitAddonOf(prefilter);
  const pack = addon.openPack(path);
  if (!pack) return (ids) => ids.map(() => false);
  const threads = process.getBuiltinModule('node:os').availableParallelism();
  const verdicts = await addon.passPack(prefilter.scanners, pack, threads, deadline.remainingMs());

  // A witness is scanned once, whether it is first asked for itself or for one of its deltas.
  const witnesses = new Set(verdicts);
  const isClean = new Map([
    [CLEAN, true],
    [UNPROVEN, false],
  ]);
  const witnessOf = (id: string): number => {
    const place = addon.findInPack(pack, id);
    const verdict = verdicts[place] ?? UNPROVEN;
    return verdict === UNPROVEN && witnesses.has(place) ? place : verdict;
  };
  const scanWitnesses = (places: Set<number>): void => {
    for (const place of places) {
      isClean.set(place, false);
      const [, content] = addon.readPacked(pack, place) ?? [];
      isClean.set(place, content !== undefined && scansClean(scanner, content));
    }
  };
  return (ids) => {
    const needed = ids.map(witnessOf);
    const unscanned = new Set(needed.filter((place) => !isClean.has(place)));
    try {
      if (unscanned.size) deadline.guard(() => scanWitnesses(unscanned));
    } catch {
      // The full scan scans them, and reports what goes wrong.
    }
    return needed.map((place) => isClean.get(place) === true);
  };
}

function scansClean(scanner: Scanner, content: Buffer): boolean {
  const { matches, notices } = scanner.scan(content);
  return !matches.length && !notices.length;
}
