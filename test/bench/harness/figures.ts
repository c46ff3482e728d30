import { formatTable } from '../../../cli/table.ts';

export const MB = 1e6;

export const atMost = (limit) => ({ text: `at most ${limit}`, holds: (value) => value <= limit });
export const atLeast = (limit) => ({ text: `at least ${limit}`, holds: (value) => value >= limit });

/** A row of the table. One without a target only informs. */
export function figure(measure, value, { unit = '', target, detail = '' } = {}) {
  const shown = `${value.toFixed(value < 10 ? 2 : 0)} ${unit}`.trim();
  return { measure, value, shown, target, detail };
}

/** The ratio of two median wall times from `interleave`, with the CPU times beside it. */
export function timeRatio(measure, over, under, target) {
  const pair = (key) => `${over[key].toFixed(0)} / ${under[key].toFixed(0)} ms`;
  const detail = `wall ${pair('wallMs')}; CPU ${pair('cpuMs')} = ${(over.cpuMs / under.cpuMs).toFixed(2)}`;
  return figure(measure, over.wallMs / under.wallMs, { target, detail });
}

export function isMissed({ value, target }) {
  return target !== undefined && !target.holds(value);
}

export function tableOf(figures) {
  const rows = figures.map((row) => {
    const verdict = row.target ? [row.target.text, isMissed(row) ? 'NO' : 'yes'] : ['', ''];
    return [row.measure, row.shown, ...verdict, row.detail];
  });
  return formatTable(['Measure', 'Figure', 'Target', 'Met', 'Detail'], rows);
}
