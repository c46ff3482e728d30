import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { expect } from './left-to-git.ts';

const MOST_SYMBOLIC_STEPS = 5;
/** Holds a ref's whole line wherever in a line it starts, unless a name is absurdly long. */
const PROBE_BYTES = 2048;

/** What a ref of the repository in `gitDir` points at now. Undefined when that is not found. */
export function tipOf(gitDir: string, ref: string): string | undefined {
  for (let name = ref, step = 0; step < MOST_SYMBOLIC_STEPS; step++) {
    // A name holds a byte in each character, and need not be UTF-8.
    const path = Buffer.concat([Buffer.from(`${gitDir}/`), Buffer.from(name, 'latin1')]);
    if (!existsSync(path)) return packedTip(`${gitDir}/packed-refs`, name);
    const text = readFileSync(path, 'latin1');
    const [, id, target] = /^(?:([0-9a-f]{40})|ref: (refs\/.+))\n$/.exec(text) ?? [];
    if (!target) return id;
    name = target;
  }
  return undefined;
}

/** Bisects the file, which git keeps sorted. Were it not, a ref would only go unfound. */
function packedTip(path: string, ref: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const descriptor = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(2 * PROBE_BYTES);
    const linesAt = (position: number): string =>
      bytes.toString('latin1', 0, readSync(descriptor, bytes, 0, bytes.length, position));
    // The line feed before the ref's line, if it has one, lies from `low` up to `high`.
    let low = 0;
    for (let high = fstatSync(descriptor).size; high - low > PROBE_BYTES; ) {
      const middle = Math.floor((low + high) / 2);
      const name = /\n[0-9a-f]+ ([^\n]+)\n/.exec(linesAt(middle))?.[1];
      expect(name);
      if (name <= ref) low = middle;
      else high = middle;
    }
    const lines = linesAt(low);
    const idEnd = lines.indexOf(` ${ref}\n`);
    return idEnd === -1 ? undefined : /\n([0-9a-f]{40})$/.exec(lines.slice(Math.max(0, idEnd - 41), idEnd))?.[1];
  } finally {
    closeSync(descriptor);
  }
}
