// `npm run bench -- [NAME...]`. A benchmark is a file NAME.bench.ts in this folder:
//
//     export default async function* () {
//       const { ours, baseline } = await interleave({ ours: () => ..., baseline: () => ... }, { rounds: 50 });
//       yield timeRatio('Ours over the baseline', ours, baseline, atMost(1.5));
//     }
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { PROJECT_ROOT } from '../support/run.ts';
import { isMissed, tableOf } from './harness/figures.ts';

const SUFFIX = '.bench.ts';
const known = readdirSync(join(PROJECT_ROOT, 'test', 'bench'))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !known.includes(name));
if (unknown.length) {
  console.error(`There is no benchmark named ${unknown.join(' or ')}. Choose from: ${known.join(', ')}`);
  process.exit(2);
}
// Scratch folders and servers are cleaned up on exit, which a signal alone would skip.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

const figures = [];
let failed = false;
for (const name of asked.length ? asked : known) {
  console.error(`Running ${name}`);
  try {
    const { default: benchmark } = await import(`./${name}.bench.js`);
    for await (const figure of benchmark()) {
      console.error(`  ${figure.measure}: ${figure.shown}`);
      figures.push(figure);
    }
  } catch (error) {
    console.error(`${name} could not be measured:`, error);
    failed = true;
  }
}

console.log(`\n${tableOf(figures)}\n`);
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0]}, Node ${process.version}`);
process.exitCode = failed || figures.some(isMissed) ? 1 : 0;
