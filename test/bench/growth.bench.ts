import { basename } from 'node:path';
import { atMost, figure, hookRatio, MB } from './harness/figures.ts';
import { isHook, peakMemory } from './harness/processes.ts';
import { interleave } from './harness/rounds.ts';
import { generatedHistory } from './pushes/generate.ts';
import { addOurHook, bareRepository, emptyRepository } from './pushes/servers.ts';
import { addStopwatch, scannedPush } from './pushes/stopwatch.ts';

const isOurs = ({ command }) => !/^(git|sh|bash)\b/.test(basename(command.split(' ')[0]));

/** The first push of a history, and of one ten times as long. */
export default async function* ({ commits, rounds = 3 }) {
  const [short, long] = [await generatedHistory(commits), await generatedHistory(10 * commits)];
  const server = addStopwatch(await addOurHook(await bareRepository()));
  const push = (source) => {
    emptyRepository(server);
    return scannedPush(source, server);
  };

  // Apart from the timed rounds, since sampling takes a share of a core. It also warms them up.
  const peaks = [await peakMemory(() => push(long), isHook), await peakMemory(() => push(short), isHook)];
  const times = await interleave({ short: () => push(short), long: () => push(long) }, { rounds, warmUps: 0 });
  yield hookRatio('Ten times the history: time of the hook', times.long, times.short, atMost(11));

  const largest = (accepts) => peaks.map((processes) => Math.round(processes.find(accepts)?.bytes / MB));
  const [ours, others] = [largest(isOurs), largest((process) => !isOurs(process))];
  const detail = `${ours.join(' / ')} MB; the largest git below it ${others.join(' / ')} MB`;
  yield figure('Ten times the history: memory of our process', ours[0] / ours[1], { target: atMost(2), detail });
}
