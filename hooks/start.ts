// What the launcher runs: it starts the program beside it from its code cache.
import { readFileSync } from 'node:fs';
import { CODE_CACHE_FILE, compileProgram, PROGRAM_FILE } from './build/code-cache.ts';

function readCache(): Buffer | undefined {
  try {
    return readFileSync(`${__dirname}/${CODE_CACHE_FILE}`);
  } catch {
    // It only saves time.
    return undefined;
  }
}

const script = compileProgram(readFileSync(`${__dirname}/${PROGRAM_FILE}`).toString(), readCache());
(script.runInThisContext() as (load: NodeJS.Require) => void)(require);
