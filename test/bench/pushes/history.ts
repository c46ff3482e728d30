import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mustRun } from '../../support/run.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { sourceFile } from './sources.ts';

const FILES = 500;
const FOLDERS = 25;

const pathOf = (file) => `src/part-${file % FOLDERS}/file-${file}.js`;
const data = (bytes) => [Buffer.from(`data ${bytes.length}\n`), bytes, Buffer.from('\n')];

/** For `git fast-import`: each file grows to its whole length over its share of the commits. */
function importStream(commits) {
  const steps = Math.ceil(commits / FILES);
  const pieces = Array.from({ length: commits }, (_, number) => {
    const file = Math.floor(number / steps);
    const whole = sourceFile(file);
    const content = whole.subarray(0, Math.ceil((whole.length * ((number % steps) + 1)) / steps));
    return [
      Buffer.from(`commit refs/heads/main\ncommitter Test <test@example.com> ${1_600_000_000 + number * 3600} +0000\n`),
      ...data(Buffer.from(`Extend ${pathOf(file)}`)),
      Buffer.from(`M 100644 inline ${pathOf(file)}\n`),
      ...data(content),
    ];
  });
  return Buffer.concat(pieces.flat());
}

/** A working repository whose `main` has a history made from real source files. */
export async function longHistory(commits = 10_000) {
  const path = scratchFolder();
  const git = (...args) => mustRun('git', args, { cwd: path });
  await git('init', '--quiet', '--initial-branch=main');
  await mustRun('git', ['fast-import', '--quiet'], { cwd: path, input: importStream(commits) });
  await git('reset', '--quiet', '--hard');

  let changes = 0;
  return {
    path,
    git,
    /** Throws unless the push is accepted. */
    push: (url) => git('push', '--quiet', url, 'main'),
    async commitThreeFiles() {
      for (const end = changes + 3; changes < end; changes++) {
        const content = Buffer.concat([sourceFile(FILES + changes), Buffer.from(`// Change ${changes}\n`)]);
        writeFileSync(join(path, pathOf(changes % FILES)), content);
      }
      await git('commit', '--quiet', '--all', '--message', 'Rewrite three files');
    },
  };
}
