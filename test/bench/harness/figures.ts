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

/** The ratio of two median times of the hook alone, with those of the whole pushes beside it. */
export function hookRatio(measure, over, under, target) {
  const pair = (key) => `${over[key].toFixed(0)} / ${under[key].toFixed(0)} ms`;
  const both = (key) => `${pair(key)} = ${(over[key] / under[key]).toFixed(2)}`;
  const detail = `hook ${pair('hookMs')}; its CPU ${both('hookCpuMs')}; push ${both('wallMs')}`;
  return figure(measure, over.hookMs / under.hookMs, { target, detail });
}

export function isMissed({ value, target }) {
  return target !== undefined && !target.holds(value);
}

/** In Markdown, as the docs have it. */
export function tableOf(figures) {
  const rows = figures.map((row) => {
    const verdict = row.target ? [row.target.text, isMissed(row) ? 'NO' : 'yes'] : ['', ''];
    return [row.measure, row.shown, ...verdict, row.detail];
  });
  const header = ['Measure', 'Figure', 'Target', 'Met', 'Detail'];
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column].length)));
  return [header, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}
