import { readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { errorCode } from './files.ts';

function holderIsGone(path: string): boolean {
  try {
    process.kill(Number(readlinkSync(path)), 0);
    return false;
  } catch (error) {
    return errorCode(error) === 'ESRCH';
  }
}

/** Gives the function that releases the lock, or `undefined` while a living process holds it. */
export function tryLock(path: string): (() => void) | undefined {
  if (holderIsGone(path)) rmSync(path, { force: true });
  try {
    // A link is made together with its content, so nobody sees a lock without a holder.
    symlinkSync(String(process.pid), path);
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return undefined;
    throw error;
  }
  return () => rmSync(path, { force: true });
}
