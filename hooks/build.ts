// Run by `npm run build`: a CommonJS bundle starts faster than ES modules do, and can be copied anywhere.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { build } from 'esbuild';
import { CODE_CACHE_FILE, compileProgram, PROGRAM_FILE } from './code-cache.ts';
import { BUNDLE_FILE } from './launcher.ts';
import { BUILT_HOOK_FOLDER } from './release.ts';

const inFolder = (name: string): string => join(BUILT_HOOK_FOLDER, name);
const readIfBuilt = (name: string): Buffer | undefined =>
  existsSync(inFolder(name)) ? readFileSync(inFolder(name)) : undefined;

async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [inFolder(entry)],
    write: false,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    minify: true,
    logLevel: 'warning',
  });
  return outputFiles[0]!.text;
}

/** A cache holds only the functions compiled so far, and works only under the flags in force when it is made. */
function codeCacheOf(source: string): Buffer {
  setFlagsFromString('--no-lazy');
  const script = compileProgram(source);
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

/** No two caches are byte for byte the same, so a new one would make an unchanged hook look like a new release. */
function isBuilt(source: string): boolean {
  const cache = readIfBuilt(CODE_CACHE_FILE);
  if (!cache || readIfBuilt(PROGRAM_FILE)?.toString() !== source) return false;
  // V8 remembers a script by its text, and must compile this one in full if the cache is of no use.
  return !compileProgram(' '.repeat(source.length), cache).cachedDataRejected;
}

writeFileSync(inFolder(BUNDLE_FILE), await bundle('start.js'));
const program = await bundle('main.js');
if (!isBuilt(program)) {
  // V8 knows a cache's source by its length alone, so an old cache must never lie beside a new program.
  rmSync(inFolder(CODE_CACHE_FILE), { force: true });
  writeFileSync(inFolder(PROGRAM_FILE), program);
  writeFileSync(inFolder(CODE_CACHE_FILE), codeCacheOf(program));
}
