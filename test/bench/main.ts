// `npm run bench`. A benchmark is a file NAME.bench.ts in this folder:
//
//     export default async function* ({ rounds = 50 }) {
//       const { ours, baseline } = await interleave({ ours: () => ..., baseline: () => ... }, { rounds });
//       yield timeRatio('Ours over the baseline', ours, baseline, atMost(1.5));
//     }
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { PROJECT_ROOT } from '../support/run.ts';
import { isMissed, tableOf } from './harness/figures.ts';
import { parseOptions, USAGE } from './harness/options.ts';

const SUFFIX = '.bench.ts';
const known = readdirSync(join(PROJECT_ROOT, 'test', 'bench'))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));

function readOptions() {
  try {
    const options = parseOptions(process.argv.slice(2));
    const unknown = options.names.filter((name) => !known.includes(name));
    if (unknown.length) throw new Error(`There is no benchmark named ${unknown.join(' or ')}`);
    return options;
  } catch (error) {
    console.error(`${error.message}\n${USAGE}\nNames: ${known.join(', ')}`);
    process.exit(2);
  }
}

const options = readOptions();
// Scratch folders and servers are cleaned up on exit, which a signal alone would skip.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

const figures = [];
let failed = false;
for (const name of options.names.length ? options.names : known) {
  console.error(`Running ${name}`);
  const start = performance.now();
  try {
    const { default: benchmark } = await import(`./${name}.bench.js`);
    for await (const figure of benchmark(options)) {
      console.error(`  ${figure.measure}: ${figure.shown}`);
      figures.push(figure);
    }
  } catch (error) {
    console.error(`${name} could not be measured:`, error);
    failed = true;
  }
  console.error(`  took ${((performance.now() - start) / 1000).toFixed(0)} s`);
}

console.log(`\n${tableOf(figures)}\n`);
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0]}, Node ${process.version}`);
process.exitCode = failed || figures.some(isMissed) ? 1 : 0;
