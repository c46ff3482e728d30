// The one way to write a file that others may be reading: a reader sees the old content or the new, whole and with its
// mode, even after a power cut. A link in the file's place is replaced, never followed.
import * as fs from 'node:fs';

/** The folder's group, which is the forge's, may read policy files. */
const POLICY_MODE = 0o640;

/** The hook cannot afford node:crypto. A name that is taken is an error, never a file that we write into. */
const stagedName = (path: string): string => `${path}.${Math.random().toString(36).slice(2)}.tmp`;

export function replaceFile(path: string, content: string | Buffer, mode = POLICY_MODE, publish = fs.renameSync): void {
  const staged = stagedName(path);
  const file = fs.openSync(staged, 'wx', mode);
  try {
    try {
      fs.fchmodSync(file, mode);
      fs.writeFileSync(file, content);
      fs.fsyncSync(file);
    } finally {
      // A program cannot be started while it is open for writing.
      fs.closeSync(file);
    }
    publish(staged, path);
  } finally {
    // `rmSync` would cost the hook the loading of a module.
    if (fs.existsSync(staged)) fs.unlinkSync(staged);
  }
}

/** Leaves a file that is already there alone, also when two processes try at once. True if this one made it. */
export function createFileOnce(path: string, content: string, mode = POLICY_MODE): boolean {
  try {
    replaceFile(path, content, mode, fs.linkSync);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

/** The same for a server, which must not wait for the disk. Content that throws leaves no file. */
export async function replaceFileAsync(
  path: string,
  content: string | Buffer | AsyncIterable<Uint8Array>,
  mode: number,
  publish = fs.promises.rename,
): Promise<void> {
  const staged = stagedName(path);
  const file = await fs.promises.open(staged, 'wx', mode);
  try {
    await file.chmod(mode);
    await fs.promises.writeFile(file, content);
    await file.sync();
    await publish(staged, path);
  } finally {
    await file.close();
    await fs.promises.rm(staged, { force: true });
  }
}

export function unlessMissing<Result>(operation: Promise<Result>): Promise<Result | undefined> {
  return operation.catch((error: NodeJS.ErrnoException) =>
    error.code === 'ENOENT' ? undefined : Promise.reject(error),
  );
}
