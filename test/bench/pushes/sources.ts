import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { BUILT_PACK_FOLDER } from '../../../signatures/index.ts';
import { openPack, readPin } from '../../../signatures/pack-files.ts';
import { Scanner } from '../../../signatures/scanner.ts';
import { PROJECT_ROOT } from '../../support/run.ts';
import { cachedFolder } from '../harness/cache.ts';

const SIZES = { least: 2000, most: 40_000 };

/** The scanner as the hook has it. */
export const packScanner = () => new Scanner([openPack(BUILT_PACK_FOLDER, readPin(BUILT_PACK_FOLDER)).engine]);

function readSources(folder) {
  const scanner = packScanner();
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.[cm]?[jt]s$/.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort((a, b) => a.localeCompare(b, 'en'))
    .map((path) => readFileSync(path))
    .filter(({ length }) => length >= SIZES.least && length <= SIZES.most)
    .filter((content) => !scanner.scan(content).matches.length);
}

const folder = await cachedFolder('sources', (draft) =>
  writeFileSync(join(draft, 'files'), serialize(readSources(join(PROJECT_ROOT, 'node_modules')))),
);

/** Real source text: the JavaScript and TypeScript files of ordinary size, free of findings, in our dependencies. */
const FILES = deserialize(readFileSync(join(folder, 'files')));

/** The same choice on every run, spread over all the packages. */
export const sourceFile = (number) => FILES[(number * 7919) % FILES.length];

export function sourceText(bytes) {
  const files = [];
  for (let length = 0; length < bytes; length += files.at(-1).length) files.push(sourceFile(files.length));
  return Buffer.concat(files, bytes);
}
