// Run by `npm run build`: compiles the rules, and where Vectorscan is present the addon and the database.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compilePack } from './compiler.ts';
import { compileDatabase } from './database.ts';
import { BUILT_PACK_FOLDER, DATABASE_COMPILER } from './index.ts';
import { buildNative } from './native/build-native.ts';
import { openPack, PACK_FILES, type PackPin, sha256 } from './pack-files.ts';
import { PACK_VERSION, RULES } from './rules/index.ts';

const pack = compilePack(PACK_VERSION, RULES);
const json = JSON.stringify(pack);
const pin: PackPin = { version: pack.version, sha256: sha256(json), ruleCount: pack.rules.length };
const inFolder = (name: string): string => join(BUILT_PACK_FOLDER, name);

/** Compiling the database takes seconds, so one that is already right is kept. */
function currentDatabase(): Buffer | undefined {
  if (openPack(BUILT_PACK_FOLDER, pin).engine.name !== 'vectorscan') return undefined;
  return readFileSync(inFolder(PACK_FILES.database));
}

mkdirSync(BUILT_PACK_FOLDER, { recursive: true });
writeFileSync(inFolder(PACK_FILES.rules), json);
writeFileSync(inFolder(PACK_FILES.pin), JSON.stringify(pin));
try {
  buildNative(inFolder(PACK_FILES.addon), DATABASE_COMPILER);
  const database = currentDatabase() ?? compileDatabase(pack, pin.sha256);
  writeFileSync(inFolder(PACK_FILES.database), database);
} catch (error) {
  for (const path of [DATABASE_COMPILER, inFolder(PACK_FILES.addon), inFolder(PACK_FILES.database)]) {
    rmSync(path, { force: true });
  }
  console.error(`Building without Vectorscan: ${(error as Error).message}`);
}
const { engine } = openPack(BUILT_PACK_FOLDER, pin);
console.error(`Signature pack ${pin.version}: ${pin.ruleCount} rules, ${engine.name} engine`);
