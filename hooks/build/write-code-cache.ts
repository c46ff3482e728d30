// Usage: write-code-cache.js [FOLDER]. Makes the code cache of the bundle there, for the Node that runs this.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { CODE_CACHE_FILE, compileProgram, PROGRAM_FILE } from './code-cache.ts';
import { BUILT_HOOK_FOLDER } from '../install/release.ts';

const folder = process.argv[2] ?? BUILT_HOOK_FOLDER;
const cachePath = join(folder, CODE_CACHE_FILE);

/** A cache holds only the functions compiled so far, and works only under the flags in force when it is made. */
function codeCacheOf(source: string): Buffer {
  setFlagsFromString('--no-lazy');
  const script = compileProgram(source);
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

/** No two caches are byte for byte the same, so a new one would make an unchanged hook look like a new release. */
function isBuilt(source: string): boolean {
  // V8 remembers a script by its text, and must compile this one in full if the cache is of no use.
  return (
    existsSync(cachePath) && !compileProgram(' '.repeat(source.length), readFileSync(cachePath)).cachedDataRejected
  );
}

const program = readFileSync(join(folder, PROGRAM_FILE), 'utf8');
if (!isBuilt(program)) writeFileSync(cachePath, codeCacheOf(program));
