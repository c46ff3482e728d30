import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../../../hooks/launcher.ts';
import { expandExample } from '../../../signatures/examples.ts';
import { FORGEWARD, mustRun, run } from '../../support/run.ts';
import { scratchFolder } from '../../support/scratch.ts';

export const leakedLine = () => `TOKEN=${expandExample('ghp_{{alnum:36}}', 1)}\n`;

/** A bare repository with no hook: empty, or a clone of `source`. */
export async function bareRepository(source) {
  const path = join(scratchFolder(), 'server.git');
  const create = source ? ['clone', '--bare', source] : ['init', '--bare', '--initial-branch=main'];
  await mustRun('git', [...create, '--quiet', path]);
  return path;
}

/** The least that any hook written for Node can cost, with the start-up savings that our launcher makes. */
export function addEmptyNodeHook(repository) {
  const script = join(repository, 'hooks', 'empty.cjs');
  writeFileSync(script, '');
  const lines = [
    '#!/bin/sh',
    'unset NODE_OPTIONS NODE_EXTRA_CA_CERTS NODE_V8_COVERAGE',
    `exec ${shellQuote(process.execPath)} ${shellQuote(script)}`,
  ];
  writeFileSync(join(repository, 'hooks', 'pre-receive'), `${lines.join('\n')}\n`, { mode: 0o755 });
  return repository;
}

export async function addOurHook(repository) {
  const args = [FORGEWARD, 'install', '--repo', repository, '--home', join(scratchFolder(), 'home')];
  requireVectorscan(await mustRun(process.execPath, args));
  return repository;
}

export function requireVectorscan(installerOutput) {
  if (!installerOutput.includes('vectorscan engine')) {
    throw new Error(`the targets are for the Vectorscan engine, and the installer said:\n${installerOutput}`);
  }
}

/** Pushes `main`, and throws unless it is rejected for a credential at `place`: a fast hook must also be a working one. */
export async function pushRejected(workingCopy, url, place) {
  const { code, output } = await run('git', ['push', url, 'main'], { cwd: workingCopy });
  if (code === 0 || !output.includes(place)) throw new Error(`expected a rejection for ${place}, and got:\n${output}`);
}

/** Commits a credential, and gives its place. */
export async function commitLeak({ path, git }) {
  writeFileSync(join(path, 'deploy.env'), leakedLine());
  await git('add', 'deploy.env');
  await git('commit', '--quiet', '--message', 'Add settings');
  return 'deploy.env:1';
}
