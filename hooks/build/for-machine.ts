// A package carries nothing that depends on the machine: the addon, the Vectorscan database and the code cache.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BUILT_PACK_FOLDER } from '../../signatures/index.ts';
import { PACK_FILES, sha256 } from '../../signatures/pack-files.ts';
import { CODE_CACHE_FILE } from './code-cache.ts';
import { hookPaths, mayRunCodeIn } from '../home.ts';
import { BUILT_HOOK_FOLDER } from '../install/release.ts';

const PACKAGE_FOLDER = fileURLToPath(new URL('../../..', import.meta.url));
const nativeFolder = (parent: string): string => join(PACKAGE_FOLDER, parent, 'native');

const filesIn = (folder: string, pattern: RegExp): string[] =>
  (existsSync(folder) ? readdirSync(folder).sort() : [])
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));

const bundles = (): string[] => filesIn(BUILT_HOOK_FOLDER, /\.cjs$/);
const hasDatabase = (folder: string): boolean => existsSync(join(folder, PACK_FILES.database));

/** Named after what it is built from, so that another version never takes it for its own. */
function folderInHome(home: string): string {
  const sources = ['signatures', 'hooks'].flatMap((parent) => filesIn(nativeFolder(parent), /\.[ch]$/));
  const inputs = [...bundles(), join(BUILT_PACK_FOLDER, PACK_FILES.pin), ...sources];
  const name = sha256(Buffer.concat(inputs.map((path) => readFileSync(path)))).slice(0, 16);
  return join(hookPaths(home).builds, name);
}

/** The whole build that was made in the home because the package is read-only, if there is one. */
export function buildInHome(home: string): string | undefined {
  if (hasDatabase(BUILT_PACK_FOLDER) || !existsSync(hookPaths(home).builds) || !mayRunCodeIn(home)) return undefined;
  const folder = folderInHome(home);
  return existsSync(join(folder, CODE_CACHE_FILE)) ? folder : undefined;
}

export function packFolderOf(home: string): string {
  return buildInHome(home) ?? BUILT_PACK_FOLDER;
}

export function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function prepareInHome(home: string): string {
  const folder = folderInHome(home);
  mkdirSync(folder, { recursive: true });
  for (const old of filesIn(dirname(folder), /./)) if (old !== folder) rmSync(old, { recursive: true, force: true });
  for (const path of bundles()) copyFileSync(path, join(folder, basename(path)));
  return folder;
}

/** As install.sh does for a checkout. Without a compiler the library would be of no use. */
function getVectorscan(): void {
  if (existsSync(join(PACKAGE_FOLDER, 'install.sh'))) return;
  if (spawnSync(process.env.CXX || 'c++', ['--version']).status !== 0) return;
  spawnSync('sh', [join(nativeFolder('signatures'), 'get-vectorscan.sh')], { stdio: ['ignore', 2, 2] });
}

/** Builds what is missing, in the package or else in the home. Gives the reason if Vectorscan cannot be had. */
export function buildForMachine(home: string): string | undefined {
  const built = buildInHome(home);
  if (hasDatabase(built ?? BUILT_PACK_FOLDER) && existsSync(join(built ?? BUILT_HOOK_FOLDER, CODE_CACHE_FILE))) {
    return undefined;
  }
  // Other users run what is built here.
  const umask = process.umask(0o022);
  try {
    const folder = [BUILT_PACK_FOLDER, BUILT_HOOK_FOLDER].every(isWritable) ? [] : [prepareInHome(home)];
    getVectorscan();
    const [report] = ['build/pack.js', 'build/write-code-cache.js'].map((script) => {
      const args = [join(BUILT_HOOK_FOLDER, script), ...folder];
      const { status, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
      if (status !== 0)
        throw new Error(`cannot build the hook for this machine: ${/^\w*Error.*/m.exec(stderr)?.[0] ?? stderr}`);
      return stderr;
    });
    return /^Building without Vectorscan: (.*)/m.exec(report!)?.[1];
  } finally {
    process.umask(umask);
  }
}
