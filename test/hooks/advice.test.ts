import test from 'ava';
import { mustRun } from '../support/run.ts';
import { sampleToken } from '../support/samples.ts';
import { assertAccepted, assertBlocked, protectedRepository } from './support.ts';

/** Runs the two commands of a rejection as they are printed. `edit` is a sed script for the list of commits. */
async function follow(repo, { output }, edit, files) {
  const [rebase, amend] = [...output.matchAll(/^remote: {3}(git .*)/gm)].map((match) => match[1]);
  const options = { cwd: repo.work, env: { GIT_SEQUENCE_EDITOR: `sed -i '${edit}'`, GIT_EDITOR: 'true' } };
  await mustRun('sh', ['-c', rebase], options);
  repo.write(files);
  await mustRun('sh', ['-c', amend], options);
}

/** On a branch that forked before the server's `main` got a value. */
async function behindMain() {
  const repo = await protectedRepository();
  await repo.commit({ 'README.md': 'Hello\n' });
  await repo.commit({ 'old.env': sampleToken() });
  await repo.preload();
  await repo.git('switch', '--create', 'feature', 'HEAD~');
  return repo;
}

test('the advice works on a branch that has merged main', async (t) => {
  const repo = await behindMain();
  const value = sampleToken();
  const leak = await repo.commit({ 'a.env': value });
  await repo.git('merge', '--no-edit', 'main');
  const result = await repo.push();
  assertBlocked(t, result, value, leak);
  await follow(repo, result, `s/^pick ${leak.slice(0, 7)}/edit ${leak.slice(0, 7)}/`, { 'a.env': 'none' });
  assertAccepted(t, await repo.push());
});

test('the advice works for a value that a merge introduced', async (t) => {
  const repo = await behindMain();
  const value = sampleToken();
  await repo.commit({ 'a.txt': 'a' });
  await repo.git('merge', '--no-commit', 'main');
  await repo.commit({ 'a.env': value });
  await repo.commit({ 'b.txt': 'b' });
  const result = await repo.push();
  assertBlocked(t, result, value, 'add a line "break"');
  await follow(repo, result, '/^merge /a break', { 'a.env': 'none' });
  assertAccepted(t, await repo.push());
});

test('the advice says to move a tag that is pushed along', async (t) => {
  const repo = await protectedRepository();
  const value = sampleToken();
  await repo.commit({ 'a.env': value });
  await repo.git('tag', '--message', 'Release', 'v1');
  const result = await repo.push('main', 'v1');
  assertBlocked(t, result, value, 'git tag --force');
  await follow(repo, result, 's/^pick/edit/', { 'a.env': 'none' });
  assertBlocked(t, await repo.push('main', 'v1'), value);
  await repo.git('tag', '--force', '--annotate', '--message', 'Release', 'v1');
  assertAccepted(t, await repo.push('main', 'v1'));
});

test('the advice works when the file was all that the commit added', async (t) => {
  const repo = await behindMain();
  await repo.commit({ '.env': sampleToken() });
  const [, amend] = /^remote: {3}(git .*)/m.exec((await repo.push()).output);
  await repo.git('rm', '--cached', '.env');
  await mustRun('sh', ['-c', amend], { cwd: repo.work, env: { GIT_EDITOR: 'true' } });
  assertAccepted(t, await repo.push());
});
