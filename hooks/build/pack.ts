// Run by `npm run build`: compiles the rules, and where Vectorscan is present the addon and the database.
// Usage: pack.js [--no-new-addon] [FOLDER]. The option spares a build that is only to be packed.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { compilePack } from '../../signatures/compiler.ts';
import { compileDatabase } from '../../signatures/database.ts';
import { BUILT_PACK_FOLDER, DATABASE_COMPILER } from '../../signatures/index.ts';
import { buildNative } from './native.ts';
import { openPack, PACK_FILES, type PackPin, sha256 } from '../../signatures/pack-files.ts';
import { PACK_VERSION, RULES } from '../../signatures/rules/index.ts';
import { compileShapes } from '../../signatures/shapes.ts';

const { values, positionals } = parseArgs({ options: { 'no-new-addon': { type: 'boolean' } }, allowPositionals: true });
const folder = positionals[0] ?? BUILT_PACK_FOLDER;
const pack = compilePack(PACK_VERSION, RULES);
const json = JSON.stringify(pack);
const pin: PackPin = { version: pack.version, sha256: sha256(json), ruleCount: pack.rules.length };
const inFolder = (name: string): string => join(folder, name);
const compiler = inFolder(basename(DATABASE_COMPILER));

/** Compiling the database takes seconds, so one that is already right is kept. */
function currentDatabase(): Buffer | undefined {
  if (openPack(folder, pin).engine.name !== 'vectorscan') return undefined;
  return readFileSync(inFolder(PACK_FILES.database));
}

/** `forgeward install` builds too, while a server may be reading these. */
function writeIfChanged(path: string, text: string): void {
  if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text);
}

mkdirSync(folder, { recursive: true });
writeIfChanged(inFolder(PACK_FILES.rules), json);
writeIfChanged(inFolder(PACK_FILES.pin), JSON.stringify(pin));
if (values['no-new-addon'] && !existsSync(inFolder(PACK_FILES.addon))) process.exit(0);
try {
  buildNative(inFolder(PACK_FILES.addon), compiler, inFolder(PACK_FILES.fastPath));
  const database = currentDatabase() ?? compileDatabase(pack, pin.sha256, compiler);
  writeFileSync(inFolder(PACK_FILES.shapes), compileShapes(pack, pin.sha256));
  writeFileSync(inFolder(PACK_FILES.database), database);
} catch (error) {
  if (process.env.WERROR) throw error;
  for (const path of [compiler, ...[PACK_FILES.addon, PACK_FILES.fastPath, PACK_FILES.database].map(inFolder)]) {
    rmSync(path, { force: true });
  }
  console.error(`Building without Vectorscan: ${(error as Error).message}`);
}
const { engine } = openPack(folder, pin);
console.error(`Signature pack ${pin.version}: ${pin.ruleCount} rules, ${engine.name} engine`);
