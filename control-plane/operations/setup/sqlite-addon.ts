import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { isWritable } from '../../../hooks/build/for-machine.ts';
import { shellWord } from '../../../plugin/host/files.ts';

function loads(): boolean {
  try {
    new Sqlite(':memory:').close();
    return true;
  } catch {
    return false;
  }
}

/** SQLite's addon is missing where npm ran no install scripts, and does not load in another major version of Node. */
export function ensureSqliteAddon(): void {
  if (loads()) return;
  const folder = dirname(createRequire(import.meta.url).resolve('better-sqlite3/package.json'));
  if (isWritable(folder)) {
    console.error('Building SQLite for this Node.js, once. This can take a few minutes...');
    // Other users load it.
    const umask = process.umask(0o022);
    spawnSync('npm', ['run', 'install'], { cwd: folder, stdio: 'ignore' });
    process.umask(umask);
    if (loads()) return;
  }
  throw new Error(
    `SQLite is not built for this Node.js: run "npm run install" in ${shellWord(folder)}, as its owner. ` +
      'Compiling it takes python3, make and a C++ compiler',
  );
}
