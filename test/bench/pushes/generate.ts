import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pipeline } from 'node:stream/promises';
import { mustRun, TEST_ENV } from '../../support/run.ts';
import { Random } from '../accuracy/random.ts';
import { cachedFolder } from '../harness/cache.ts';
import { edited } from './edits.ts';
import { sourceFile } from './sources.ts';

const FILES_A_COMMIT = [1, 1, 1, 1, 2, 2, 2, 3, 4, 6];
const COMMITS_A_NEW_FILE = 8;
/** Most work is on recent files. */
const RECENT_FILES = 100;

const pathOf = (file) => `src/area-${Math.floor(file / 400)}/part-${Math.floor(file / 20) % 20}/file-${file}.js`;
const data = (bytes) => [`data ${bytes.length}\n`, bytes, '\n'];

/** Which files each commit changes, and for each file the marks of its versions, oldest first. */
function plan(count, random) {
  const versions = [];
  let marks = 0;
  const someFile = () => {
    const oldest = random.between(1, 4) === 1 ? 0 : Math.max(0, versions.length - RECENT_FILES);
    return random.between(oldest, versions.length - 1);
  };
  const commits = Array.from({ length: count }, (_, number) => {
    const added = number % COMMITS_A_NEW_FILE === 0 ? [versions.push([]) - 1] : [];
    const files = new Set([...added, ...Array.from({ length: random.pick(FILES_A_COMMIT) }, someFile)]);
    return [...files].map((file) => {
      versions[file].push(++marks);
      return { file, mark: marks };
    });
  });
  return { commits, versions };
}

function* importStream(count) {
  const random = new Random('history');
  const { commits, versions } = plan(count, random);
  for (const [file, marks] of versions.entries()) {
    const contents = [sourceFile(file)];
    while (contents.length < marks.length) contents.push(edited(contents.at(-1), random));
    // fast-import makes each blob a delta of the one before. Newest first is how git itself packs a file's versions.
    for (const mark of marks.toReversed()) yield* [`blob\nmark :${mark}\n`, ...data(contents.pop())];
  }
  for (const [number, changes] of commits.entries()) {
    yield [
      `commit refs/heads/main\ncommitter Test <test@example.com> ${1_400_000_000 + number * 3600} +0000\n`,
      ...data(`Change ${changes.map(({ file }) => `file-${file}.js`).join(', ')}\n\nThis is change ${number}.\n`),
      ...changes.map(({ file, mark }) => `M 100644 :${mark} ${pathOf(file)}\n`),
    ].join('');
  }
}

/** A packed bare repository whose `main` is a seeded history of edits to real source files. Never write to it. */
export function generatedHistory(commits) {
  return cachedFolder(`history-${commits}.git`, async (cwd) => {
    await mustRun('git', ['init', '--quiet', '--bare', '--initial-branch=main'], { cwd });
    const git = spawn('git', ['fast-import', '--quiet'], { cwd, env: TEST_ENV, stdio: ['pipe', 'ignore', 'inherit'] });
    const [[code]] = await Promise.all([once(git, 'close'), pipeline(importStream(commits), git.stdin)]);
    if (code !== 0) throw new Error(`git fast-import exited ${code}`);
    await mustRun('git', ['repack', '-adq'], { cwd });
  });
}
