import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { mustRun } from '../support/run.ts';
import { atMost, figure, MB } from './harness/figures.ts';
import { isHook, peakMemory } from './harness/processes.ts';
import { commitOfOneFile } from './pushes/history.ts';
import { addOurHook, bareRepository, leakedLine, pushRejected } from './pushes/servers.ts';
import { sourceText } from './pushes/sources.ts';

const FILE_BYTES = 200 * MB;
const CONTENTS = { 'source text': sourceText, 'random bytes': randomBytes };
/** Git keeps a push as a pack when it has at least this many objects. */
const UNPACK_LIMITS = { loose: 100, packed: 1 };

/** Commits the content with a credential after it, and gives the place that only a scan of the whole can name. */
async function commitLargeFile(content) {
  const whole = Buffer.concat([content, Buffer.from(`\n${leakedLine()}`)]);
  let lines = 0;
  for (let at = whole.indexOf(10); at !== -1; at = whole.indexOf(10, at + 1)) lines++;
  return { path: await commitOfOneFile(whole), place: `large.dat:${lines}` };
}

export default async function* () {
  const server = await addOurHook(await bareRepository());
  for (const [kind, make] of Object.entries(CONTENTS)) {
    const { path, place } = await commitLargeFile(make(FILE_BYTES));
    for (const [storage, limit] of Object.entries(UNPACK_LIMITS)) {
      await mustRun('git', ['config', 'receive.unpackLimit', String(limit)], { cwd: server });
      const peaks = await peakMemory(() => pushRejected(path, server, place), isHook);
      const detail = peaks
        .slice(0, 2)
        .map(({ command, bytes }) => `${basename(command.split(' ')[0])} ${(bytes / MB).toFixed(0)} MB`)
        .join(', ');
      const measure = `Largest hook process, 200 MB of ${kind}, ${storage}`;
      yield figure(measure, peaks[0].bytes / MB, { unit: 'MB', target: atMost(128), detail });
    }
    rmSync(path, { recursive: true });
  }
}
