import { MB } from './harness/figures.ts';
import { ENTRANTS } from './peers/entrants.ts';
import { raceOntoEmpty } from './peers/field.ts';
import { commitOfOneFile } from './pushes/history.ts';
import { mixedHostileText } from './pushes/hostile.ts';
import { leakedLine } from './pushes/servers.ts';
import { sourceText } from './pushes/sources.ts';

/** The credential shows which scanners read to the end. */
const commitEndingInLeak = (content) => commitOfOneFile(Buffer.concat([content, Buffer.from(`\n${leakedLine()}`)]));

/** Our hook beside each other scanner on PATH, on the same pushes of one large file. */
export default async function* ({ rounds = 1 }) {
  if (!ENTRANTS.length) return;
  yield* raceOntoEmpty('200 MB file', ENTRANTS, await commitEndingInLeak(sourceText(200 * MB)), { rounds });
  yield* raceOntoEmpty('Worst-case text', ENTRANTS, await commitEndingInLeak(mixedHostileText(20 * MB)), { rounds });
}
