import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openPack, readPin } from './pack-files.ts';
import { Scanner } from './scanner.ts';

export const BUILT_PACK_FOLDER = fileURLToPath(new URL('../pack', import.meta.url));
export const DATABASE_COMPILER = join(BUILT_PACK_FOLDER, 'compile-database');

/** A scanner with the pinned pack alone, without the operator's rules. */
export function builtInScanner(): Scanner {
  return new Scanner([openPack(BUILT_PACK_FOLDER, readPin(BUILT_PACK_FOLDER)).engine]);
}
