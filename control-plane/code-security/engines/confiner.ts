// The program that applies Landlock: see confine.c.
import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { HARDENED, HARDENED_LINK, WARNINGS } from '../../../hooks/build/native.ts';

const SOURCE = fileURLToPath(new URL('../../../../control-plane/code-security/engines/confine.c', import.meta.url));
export const BUILT_CONFINER = fileURLToPath(new URL('confine', import.meta.url));

export async function compileConfiner(path: string): Promise<void> {
  await promisify(execFile)(process.env.CC || 'cc', [
    ...WARNINGS,
    ...HARDENED,
    HARDENED_LINK,
    '-s',
    '-o',
    path,
    SOURCE,
  ]);
}

/** A package carries nothing compiled, so there each process makes its own, which takes a moment. */
export async function findConfiner(): Promise<string> {
  if (existsSync(BUILT_CONFINER)) return BUILT_CONFINER;
  const folder = mkdtempSync(join(tmpdir(), 'forgeward-confine-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  await compileConfiner(join(folder, 'confine'));
  return join(folder, 'confine');
}
