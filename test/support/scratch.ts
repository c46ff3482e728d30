import { chmodSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const made = [];
process.on('exit', () => {
  for (const path of made) rmSync(path, { recursive: true, force: true });
});

/** A folder that is removed when the test file ends. Others may enter it, since Gitea does not run as root. */
export function scratchFolder() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), 'forgeward-')));
  chmodSync(path, 0o755);
  made.push(path);
  return path;
}
