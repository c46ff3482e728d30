import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { longHistory } from '../pushes/history.ts';
import { bareRepository, leakedLine } from '../pushes/servers.ts';
import { fieldOf, pushTo } from './field.ts';

const inFile = (name, encode) => async (history) => {
  writeFileSync(join(history.path, name), encode(leakedLine()));
  await history.git('add', name);
  await history.git('commit', '--quiet', '--message', `Add ${name}`);
};

async function inMerge({ path, git }) {
  const side = await git('commit-tree', '-p', 'HEAD', '-m', 'Change nothing', 'HEAD^{tree}');
  await git('merge', '--quiet', '--no-ff', '--no-commit', side);
  await inFile('merged.env', (line) => line)({ path, git });
}

const PLACES = {
  'a commit message': ({ git }) => git('commit', '--quiet', '--allow-empty', '--message', leakedLine()),
  'a merge': inMerge,
  'a binary file': inFile('program', (line) => `\x7fELF\0\0\0\0\n${line}`),
  'UTF-16': inFile('wide.txt', (line) => Buffer.from(`\ufeff${line}`, 'utf16le')),
  base64: inFile('encoded.txt', (line) => `${Buffer.from(line).toString('base64')}\n`),
  gzip: inFile('settings.gz', (line) => gzipSync(line)),
};

/** Yields a row for each scanner that says where it misses a token: the times are not for equal work. */
export async function* coverage(scanners) {
  const history = await longHistory(30);
  const field = await fieldOf(scanners, () => bareRepository(history.path));
  const missed = new Map(field.map(({ name }) => [name, []]));
  for (const [place, plant] of Object.entries(PLACES)) {
    await plant(history);
    for (const scanner of field) {
      const { rejected } = await pushTo(scanner, history.path);
      if (!rejected) missed.get(scanner.name).push(rejected === undefined ? `${place} (out of time)` : place);
    }
  }
  const count = Object.keys(PLACES).length;
  for (const [name, places] of missed) {
    const detail = places.length ? `misses ${places.join(', ')}` : '';
    yield { measure: `Hiding places searched by ${name}`, shown: `${count - places.length} of ${count}`, detail };
  }
}
