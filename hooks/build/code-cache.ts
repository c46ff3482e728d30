import { Script } from 'node:vm';

export const PROGRAM_FILE = 'program.cjs';
/** V8's bytecode for the program. Compiling it afresh takes longer than scanning a small push. */
export const CODE_CACHE_FILE = 'program.cache';

/** The source evaluates to a function of `require`. V8 ignores a cache that another version of it made. */
export function compileProgram(source: string, cachedData?: Buffer): Script {
  return new Script(source, { filename: PROGRAM_FILE, cachedData });
}
