import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BUILT_PACK_FOLDER } from '../signatures/index.ts';
import { PACK_FILES, sha256 } from '../signatures/pack-files.ts';
import { BUNDLE_FILE } from './launcher.ts';

export const BUILT_BUNDLE = fileURLToPath(new URL(BUNDLE_FILE, import.meta.url));

/** The files that a deployed hook consists of, by name. */
export type Release = Map<string, Buffer>;

function readRelease(bundle: string, packFolder: string): Release {
  const paths = [[BUNDLE_FILE, bundle], ...Object.values(PACK_FILES).map((name) => [name, join(packFolder, name)])];
  return new Map(paths.filter(([, path]) => existsSync(path!)).map(([name, path]) => [name!, readFileSync(path!)]));
}

export function builtRelease(): Release {
  const release = readRelease(BUILT_BUNDLE, BUILT_PACK_FOLDER);
  if (!release.has(BUNDLE_FILE)) throw new Error('the hook has not been built: run npm run build');
  return release;
}

export function deployedRelease(folder: string): Release {
  return readRelease(join(folder, BUNDLE_FILE), folder);
}

/** A release's folder is named after its content, so that damage shows. */
export function releaseName(release: Release): string {
  return sha256([...release].map(([name, content]) => `${name} ${sha256(content)}\n`).join('')).slice(0, 16);
}
