import { CLEAN, UNPROVEN } from '../../signatures/native/addon.ts';
import type { Scanner } from '../../signatures/scanner.ts';
import type { Screen } from '../../signatures/screen.ts';
import type { Deadline } from '../deadline.ts';

/**
 * Proves as many of a pack's objects clean as it can by the deadline, and tells which. It decides nothing about the rest,
 * nor about which objects a push brings, so however it ends it can cost no finding.
 */
export async function sweepPack(
  path: string,
  screen: Screen,
  scanner: Scanner,
  deadline: Deadline,
): Promise<(id: string) => boolean> {
  const { addon } = screen;
  const pack = addon.openPack(path);
  if (!pack) return () => false;
  const threads = process.getBuiltinModule('node:os').availableParallelism();
  const verdicts = await screen.sweep(pack, threads, deadline.remainingMs());

  const witnesses = new Map<number, boolean>();
  const scanWitness = (place: number): boolean => {
    const [, content] = addon.readPacked(pack, place) ?? [];
    return content !== undefined && scansClean(scanner, content);
  };
  return (id) => {
    const place = addon.findInPack(pack, id);
    const verdict = verdicts[place] ?? UNPROVEN;
    if (verdict === CLEAN) return true;
    if (verdict === UNPROVEN) return witnesses.get(place) === true;
    try {
      if (!witnesses.has(verdict))
        witnesses.set(
          verdict,
          deadline.guard(() => scanWitness(verdict)),
        );
    } catch {
      // The survey scans it, and reports what goes wrong.
      witnesses.set(verdict, false);
    }
    return witnesses.get(verdict)!;
  };
}

function scansClean(scanner: Scanner, content: Buffer): boolean {
  const { matches, notices } = scanner.scan(content);
  return !matches.length && !notices.length;
}
