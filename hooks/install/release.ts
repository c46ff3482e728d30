import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BUILT_PACK_FOLDER } from '../../signatures/index.ts';
import { PACK_FILES, sha256 } from '../../signatures/pack-files.ts';
import { CODE_CACHE_FILE, PROGRAM_FILE } from '../build/code-cache.ts';
import { BUNDLE_FILE } from './launcher.ts';

export const BUILT_HOOK_FOLDER = fileURLToPath(new URL('..', import.meta.url));

/** The files that a deployed hook consists of, by name. */
export type Release = Map<string, Buffer>;

export const UNPACKER_FILE = 'unpacker.cjs';
export const SEVEN_ZIP = '7z-wasm/7zz.wasm';

function readRelease(
  hookFolder: string,
  packFolder: string,
  sevenZip = join(hookFolder, basename(SEVEN_ZIP)),
): Release {
  const paths = [
    ...[BUNDLE_FILE, PROGRAM_FILE, CODE_CACHE_FILE, UNPACKER_FILE].map((name) => join(hookFolder, name)),
    sevenZip,
    ...Object.values(PACK_FILES).map((name) => join(packFolder, name)),
  ];
  return new Map(paths.filter((path) => existsSync(path)).map((path) => [basename(path), readFileSync(path)]));
}

/** `folder` holds a whole build that was made outside a read-only package. */
export function builtRelease(folder?: string): Release {
  const release = readRelease(
    folder ?? BUILT_HOOK_FOLDER,
    folder ?? BUILT_PACK_FOLDER,
    createRequire(import.meta.url).resolve(SEVEN_ZIP),
  );
  if (!release.has(PROGRAM_FILE)) throw new Error('the hook has not been built: run npm run build');
  return release;
}

export function deployedRelease(folder: string): Release {
  return readRelease(folder, folder);
}

/** A release's folder is named after its content, so that damage shows. */
export function releaseName(release: Release): string {
  return sha256([...release].map(([name, content]) => `${name} ${sha256(content)}\n`).join('')).slice(0, 16);
}
