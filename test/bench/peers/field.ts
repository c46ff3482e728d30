import { atLeast, figure } from '../harness/figures.ts';
import { interleave } from '../harness/rounds.ts';
import { bareRepository, emptyRepository } from '../pushes/servers.ts';
import { addStopwatch, LIMIT_SECONDS, TIMED_OUT, timedPush } from '../pushes/stopwatch.ts';

const OVER = { hookMs: Infinity };

/** Gives each scanner a server of its own, made by `makeServer`. The first scanner is ours. */
export async function fieldOf(scanners, makeServer, limitSeconds = LIMIT_SECONDS) {
  const field = [];
  for (const scanner of scanners) {
    field.push({ ...scanner, server: addStopwatch(await scanner.install(await makeServer()), limitSeconds) });
  }
  return field;
}

/** Pushes to one scanner's server. Throws when its hook fails for any reason but a finding or the time limit. */
export async function pushTo({ name, server, found }, source) {
  const { code, output, ...times } = await timedPush(source, server);
  if (code === TIMED_OUT) return OVER;
  if (code !== 0 && code !== found) throw new Error(`the hook of ${name} exited ${code}:\n${output}`);
  return { ...times, rejected: code === found };
}

/** Yields a row for each scanner, and ours against the fastest peer. One that passes the limit runs no more rounds. */
export async function* race(workload, field, source, { target, ...rounds }) {
  const laps = new Map(field.map(({ name }) => [name, []]));
  const contender = (scanner) => async () => {
    const own = laps.get(scanner.name);
    own.push(own.includes(OVER) ? OVER : await pushTo(scanner, source));
    return own.at(-1);
  };
  const times = await interleave(Object.fromEntries(field.map((each) => [each.name, contender(each)])), rounds);

  const results = field.map(({ name }) => {
    const own = laps.get(name);
    if (own.includes(OVER)) return { name, hookMs: LIMIT_SECONDS * 1000, isOver: true };
    return { name, ...times[name], verdict: `rejected ${own.filter((lap) => lap.rejected).length} of ${own.length}` };
  });
  for (const { name, hookMs, hookCpuMs, wallMs, verdict, isOver } of results) {
    const row = figure(`${workload}: hook of ${name}`, hookMs, { unit: 'ms' });
    if (isOver) yield { ...row, shown: `over ${LIMIT_SECONDS} s` };
    else yield { ...row, detail: `CPU ${hookCpuMs.toFixed(0)} ms; whole push ${wallMs.toFixed(0)} ms; ${verdict}` };
  }

  const [ours, ...peers] = results;
  if (ours.isOver) throw new Error(`our own hook took over ${LIMIT_SECONDS} s: raise BENCH_LIMIT_SECONDS`);
  const [fastest] = peers.sort((a, b) => a.hookMs - b.hookMs);
  const row = figure(`${workload}: times faster than the fastest peer`, fastest.hookMs / ours.hookMs, {
    target: target && atLeast(target),
  });
  if (fastest.isOver) yield { ...row, shown: `over ${row.shown}` };
  else yield { ...row, detail: `${fastest.name}; whole push ${(fastest.wallMs / ours.wallMs).toFixed(2)}` };
}

/** A race in which every push is a first one. */
export async function* raceOntoEmpty(workload, scanners, source, options) {
  const field = await fieldOf(scanners, bareRepository);
  const prepare = () => field.forEach(({ server }) => emptyRepository(server));
  yield* race(workload, field, source, { ...options, warmUps: 0, prepare });
}
