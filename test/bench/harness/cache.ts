import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** Raise it when a generator changes, so that what the old one made is not used. */
const RECIPE = 1;
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'forgeward', `bench-${RECIPE}`);

/** A folder that `fill` makes once and later runs share. It is never seen half made. */
export async function cachedFolder(name, fill) {
  const path = join(CACHE, name);
  if (existsSync(path)) return path;
  console.error(`  making ${path}`);
  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(`${path}.draft-`);
  try {
    await fill(draft);
    if (!existsSync(path)) renameSync(draft, path);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return path;
}
