// Run by `npm run build`: compiles the rules, and where Vectorscan is present the addons and the database.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compilePack } from './compiler.ts';
import { compileDatabase } from './engines/vectorscan.ts';
import { BUILT_PACK_FOLDER, COMPILER_ADDON } from './index.ts';
import { buildAddons } from './native/build-addons.ts';
import { labelDatabase, openPack, PACK_FILES, type PackPin, sha256 } from './pack-files.ts';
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
  buildAddons(BUILT_PACK_FOLDER);
  const database = currentDatabase() ?? labelDatabase(pin.sha256, compileDatabase(COMPILER_ADDON, pack));
  writeFileSync(inFolder(PACK_FILES.database), database);
} catch (error) {
  for (const path of [COMPILER_ADDON, inFolder(PACK_FILES.addon), inFolder(PACK_FILES.database)]) {
    rmSync(path, { force: true });
  }
  console.error(`Building without Vectorscan: ${(error as Error).message}`);
}
const { engine } = openPack(BUILT_PACK_FOLDER, pin);
console.error(`Signature pack ${pin.version}: ${pin.ruleCount} rules, ${engine.name} engine`);
