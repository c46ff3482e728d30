import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '../../support/scratch.ts';
import { groupBy, printList, printTable, share } from './report.ts';
import { recallSamples } from './samples.ts';

const TARGET = 0.95;

const isFound = ({ actions }) => actions.length > 0;
const isBlocked = ({ actions }) => actions.includes('block');
const byFormat = (outcomes) => [...groupBy(outcomes, ({ format }) => format)];
const shareOf = (items, test) => share(items.filter(test).length, items.length);
const formatsWhere = (outcomes, test) => byFormat(outcomes).filter(([, samples]) => samples.every(test));

/** Only a finding on the credential's own lines counts. */
function outcomesOf(samples, findings) {
  const byPath = groupBy(findings, ({ path }) => path);
  return samples.map((sample) => ({
    ...sample,
    actions: (byPath.get(sample.path) ?? [])
      .filter(({ line, lastLine }) => line <= sample.lastLine && lastLine >= sample.firstLine)
      .map(({ action }) => action),
  }));
}

function describeFailures(outcomes, passes) {
  return byFormat(outcomes).flatMap(([format, samples]) =>
    [...groupBy(samples, ({ form }) => form)].flatMap(([form, ofForm]) => {
      const failed = ofForm.filter((sample) => !passes(sample)).map(({ setting }) => setting);
      if (failed.length === 0) return [];
      return `${format}${form ? `, form ${form}` : ''}: ${failed.length === ofForm.length ? 'every setting' : failed.join(', ')}`;
    }),
  );
}

/** Prints the recall of each scanner, and says whether the first meets the target. */
export async function measureRecall(scanners, seed) {
  const folder = scratchFolder();
  const samples = recallSamples(seed).map((sample, index) => ({
    ...sample,
    path: join(String(index), sample.fileName),
  }));
  for (const { path, content } of samples) {
    mkdirSync(dirname(join(folder, path)));
    writeFileSync(join(folder, path), content);
  }
  const results = [];
  for (const scanner of scanners)
    results.push({ scanner, outcomes: outcomesOf(samples, (await scanner.scan(folder)).findings) });

  const formatCount = byFormat(samples).length;
  const bySetting = [...groupBy(samples, ({ setting }) => setting).keys()].map((name) => [
    `Samples found: ${name}`,
    ({ outcomes }) =>
      shareOf(
        outcomes.filter(({ setting }) => setting === name),
        isFound,
      ),
  ]);
  printTable(`Recall, seed ${seed}`, results, {
    'Formats found in every setting': ({ outcomes }) => share(formatsWhere(outcomes, isFound).length, formatCount),
    // A scanner that does not read UTF-16 scores nothing above, which hides how it does on the rest.
    '  leaving out UTF-16': ({ outcomes }) =>
      share(formatsWhere(outcomes, (sample) => isFound(sample) || sample.setting === 'UTF-16').length, formatCount),
    'Formats blocked in every setting': ({ outcomes }) => share(formatsWhere(outcomes, isBlocked).length, formatCount),
    'Samples found': ({ outcomes }) => shareOf(outcomes, isFound),
    'Samples blocked': ({ outcomes }) => shareOf(outcomes, isBlocked),
    ...Object.fromEntries(bySetting),
  });

  const [{ scanner, outcomes }] = results;
  printList(`Missed by ${scanner.name}`, describeFailures(outcomes, isFound));
  printList(
    `Only a warning from ${scanner.name}`,
    describeFailures(outcomes, (sample) => isBlocked(sample) || !isFound(sample)),
  );
  return formatsWhere(outcomes, isFound).length >= TARGET * formatCount;
}
