import { cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expandExample } from '../../signatures/examples.ts';
import { mustRun, PROJECT_ROOT, run } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';

export const REJECTION = /Forgeward rejected this push/;

let seed = 0;
export const credential = () => expandExample('ghp_{{alnum:36}}', ++seed);
export const leak = () => ({ 'config.env': `TOKEN=${credential()}\n` });
export const cleanChange = () => ({ 'notes.txt': `Note ${++seed}\n` });

/** Pushes a credential, gives the result, and takes the commit back. The copy must already have a commit. */
export async function pushLeak(copy, refspec) {
  await copy.commit(leak());
  const result = await copy.push(refspec);
  await copy.git('reset', '--quiet', '--hard', 'HEAD~');
  return result;
}

export async function pushClean(copy, refspec) {
  await copy.commit(cleanChange());
  return copy.push(refspec);
}

export function writeScript(path, body) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

/** The owner, mode and content of everything at and under the paths. */
export function stateOf(...paths) {
  const entries = paths.flatMap((path) => {
    const stats = lstatSync(path);
    const own = [path, `${stats.uid} ${stats.mode} ${stats.isFile() ? readFileSync(path, 'latin1') : ''}`];
    const names = stats.isDirectory() ? readdirSync(path) : [];
    return [own, ...Object.entries(stateOf(...names.map((name) => join(path, name))))];
  });
  return Object.fromEntries(entries);
}

/** A copy of the built checkout that any user can read. */
export async function copyOfCheckout() {
  const path = scratchFolder();
  for (const name of ['package.json', 'build']) cpSync(join(PROJECT_ROOT, name), join(path, name), { recursive: true });
  const packages = [join(PROJECT_ROOT, 'node_modules'), path];
  if ((await run('cp', ['-Rl', ...packages])).code !== 0) await mustRun('cp', ['-Rf', ...packages]);
  return { path, main: join(path, 'build', 'cli', 'main.js') };
}
