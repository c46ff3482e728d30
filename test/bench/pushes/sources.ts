import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUILT_PACK_FOLDER } from '../../../signatures/index.ts';
import { openPack, readPin } from '../../../signatures/pack-files.ts';
import { Scanner } from '../../../signatures/scanner.ts';
import { PROJECT_ROOT } from '../../support/run.ts';

const SIZES = { least: 2000, most: 40_000 };

let files;

/** Real source text: the JavaScript and TypeScript files of ordinary size, free of findings, in our dependencies. */
export function sourceFiles() {
  files ??= readSources(join(PROJECT_ROOT, 'node_modules'));
  return files;
}

function readSources(folder) {
  const scanner = new Scanner([openPack(BUILT_PACK_FOLDER, readPin(BUILT_PACK_FOLDER)).engine]);
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.[cm]?[jt]s$/.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort((a, b) => a.localeCompare(b, 'en'))
    .map((path) => readFileSync(path))
    .filter(({ length }) => length >= SIZES.least && length <= SIZES.most)
    .filter((content) => !scanner.scan(content).matches.length);
}

/** The same choice on every run, spread over all the packages. */
export function sourceFile(number) {
  const all = sourceFiles();
  return all[(number * 7919) % all.length];
}

export function sourceText(bytes) {
  return Buffer.alloc(bytes, Buffer.concat(sourceFiles()));
}
