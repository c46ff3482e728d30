import { randomBytes } from 'node:crypto';
import { closeSync, fchmodSync, fsyncSync, linkSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';

/** The folder's group, which is the forge's, may read policy files. */
const POLICY_MODE = 0o640;

/** A reader sees the old content or the new, whole, even after a power cut. */
export function replaceFile(path: string, content: string | Buffer, mode = POLICY_MODE): void {
  stage(path, content, mode, (staged) => renameSync(staged, path));
}

/** Leaves a file that is already there alone, also when two processes try at once. True if this one made it. */
export function createFileOnce(path: string, content: string, mode = POLICY_MODE): boolean {
  try {
    stage(path, content, mode, (staged) => linkSync(staged, path));
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

function stage(path: string, content: string | Buffer, mode: number, publish: (staged: string) => void): void {
  const staged = `${path}.${randomBytes(6).toString('hex')}.tmp`;
  const file = openSync(staged, 'wx', mode);
  try {
    fchmodSync(file, mode);
    writeFileSync(file, content);
    fsyncSync(file);
    publish(staged);
  } finally {
    closeSync(file);
    rmSync(staged, { force: true });
  }
}
