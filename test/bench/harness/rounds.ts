import { childrenCpuMs } from './processes.ts';

export function percentile(values, fraction) {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * fraction;
  const [below, above] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
  return below + (above - below) * (at % 1);
}

/** Times one call. The CPU time is that of every process that the benchmark started, servers included. */
export async function timed(work) {
  const cpuBefore = childrenCpuMs();
  const start = performance.now();
  const result = await work();
  const { hookMs, hookCpuMs } = result ?? {};
  return { wallMs: performance.now() - start, cpuMs: childrenCpuMs() - cpuBefore, hookMs, hookCpuMs };
}

/**
 * Runs every contender once a round, so that a machine's changing load falls on all alike. Contenders must throw when
 * their work fails. `prepare` runs untimed before each round. Gives `{ wallMs, cpuMs, samples }` by contender,
 * and `hookMs` and `hookCpuMs` where the contender returns them.
 */
export async function interleave(contenders, { rounds, warmUps = 3, prepare = async () => {} }) {
  const names = Object.keys(contenders);
  const samples = new Map(names.map((name) => [name, []]));
  for (let round = 0; round < warmUps + rounds; round++) {
    await prepare();
    // Each takes its turn at going first, onto cold caches.
    const first = round % names.length;
    for (const name of [...names.slice(first), ...names.slice(0, first)]) {
      const sample = await timed(contenders[name]);
      if (round >= warmUps) samples.get(name).push(sample);
    }
  }
  return Object.fromEntries(names.map((name) => [name, summarise(samples.get(name))]));
}

/** The median wall time, but the mean CPU time: Linux reports it in steps of 10 ms, which only a mean evens out. */
function summarise(samples) {
  const median = (key) =>
    percentile(
      samples.map((sample) => sample[key]),
      0.5,
    );
  const cpuMs = samples.reduce((sum, sample) => sum + sample.cpuMs, 0) / samples.length;
  return { wallMs: median('wallMs'), hookMs: median('hookMs'), hookCpuMs: median('hookCpuMs'), cpuMs, samples };
}
