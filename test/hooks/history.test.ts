import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { mustRun, run } from '../support/run.ts';
import { filler, sampleToken } from '../support/samples.ts';
import { assertAccepted, assertBlocked, protectedRepository } from './support.ts';

/** A server whose `main` already holds a value in `old.env`. */
async function withOldValue(padding = filler(50)) {
  const repo = await protectedRepository();
  const value = sampleToken();
  const content = `TOKEN=${value}\n${padding}`;
  await repo.commit({ 'README.md': 'Hello\n' });
  const leak = await repo.commit({ 'old.env': content });
  await repo.preload();
  return { repo, value, content, leak };
}

test('accepts an ordinary push without a word or an event', async (t) => {
  const repo = await protectedRepository();
  await repo.commit({ 'a.txt': filler(10), empty: '' });
  t.like(await repo.push(), { code: 0, output: '' });
  t.deepEqual(repo.events(), []);
});

test('blocks a root commit, whatever the server says about showing roots', async (t) => {
  const repo = await protectedRepository();
  await repo.onServer('config', 'log.showRoot', 'false');
  const value = sampleToken();
  const commit = await repo.commit({ 'a.env': `A=1\nTOKEN=${value}\n` });
  assertBlocked(t, await repo.push(), value, 'GitHub personal access token', 'a.env:2', commit);
});

for (const forced of [false, true]) {
  test(`blocks a value added and then removed in one ${forced ? 'forced ' : ''}push, naming the adding commit`, async (t) => {
    const { repo } = await withOldValue();
    if (forced) await repo.git('reset', '--hard', 'HEAD~');
    const value = sampleToken();
    const adding = await repo.commit({ 'a.env': value });
    const editing = await repo.commit({ 'a.env': `${value}\nmore\n` });
    await repo.commit({ 'a.env': null });
    const result = await repo.push(forced ? '+HEAD' : 'HEAD');
    assertBlocked(t, result, value, adding, '1 credential.', 'latest commit is clean');
    t.false(result.output.includes(editing));
  });
}

test('does not call the tip clean when the value has only moved', async (t) => {
  const repo = await protectedRepository();
  const value = sampleToken();
  await repo.commit({ 'a.env': value });
  await repo.commit({ 'a.env': null, 'b.env': value });
  const result = await repo.push();
  assertBlocked(t, result, value, 'git rebase -i --root');
  t.notRegex(result.output, /is clean/);
});

test('allows a force-push that drops the leaked commit, and deleting a ref', async (t) => {
  const { repo } = await withOldValue();
  await repo.preload('HEAD:refs/heads/other');
  await repo.git('reset', '--hard', 'HEAD~');
  await repo.commit({ 'new.txt': 'clean' });
  assertAccepted(t, await repo.push('+HEAD'));
  assertAccepted(t, await repo.push(':refs/heads/other'));
});

test('blocks content that first appears in a merge', async (t) => {
  const { repo } = await withOldValue();
  await repo.git('checkout', '-b', 'side');
  await repo.commit({ 'side.txt': 'side' });
  await repo.git('checkout', 'main');
  await repo.commit({ 'main.txt': 'main' });
  await repo.git('merge', '--no-commit', 'side');
  const value = sampleToken();
  const merge = await repo.commit({ 'side.txt': `side\n${value}\n` });
  assertBlocked(t, await repo.push(), value, 'side.txt:2', merge, '1 credential.');
});

test('allows a new branch over an old value, and merging it', async (t) => {
  const { repo, content } = await withOldValue();
  await repo.commit({ 'more.txt': 'more' });
  assertAccepted(t, await repo.push('HEAD:refs/heads/topic'));

  await repo.git('checkout', '-b', 'behind', 'HEAD~2');
  await repo.commit({ 'behind.txt': 'behind' });
  assertAccepted(t, await repo.push());
  await repo.git('merge', '--no-commit', 'main');
  await repo.commit({ 'old.env': `${content}edited in the merge\n` });
  assertAccepted(t, await repo.push());
});

test('allows a merge that brings an old value into a file renamed on the other side', async (t) => {
  const repo = await protectedRepository();
  await repo.commit({ 'a.env': filler(50) });
  await repo.git('branch', 'side');
  await repo.commit({ 'a.env': `${sampleToken()}\n${filler(50)}` });
  await repo.preload();
  await repo.git('checkout', 'side');
  await repo.commit({ 'a.env': null, 'b.env': filler(50) });
  await repo.git('merge', '--no-edit', 'main');
  assertAccepted(t, await repo.push());
});

test('allows commits that only a tag, another branch or the updated ref reaches', async (t) => {
  for (const holder of ['refs/tags/v1', 'refs/heads/other', 'refs/custom/target']) {
    const repo = await protectedRepository();
    await repo.commit({ 'a.txt': 'a' });
    await repo.preload('HEAD:refs/heads/main', 'HEAD:refs/custom/target');
    await repo.commit({ 'old.env': sampleToken() });
    await repo.preload(`HEAD:${holder}`);
    await repo.commit({ 'b.txt': 'b' });
    assertAccepted(t, await repo.push('HEAD:refs/custom/target'));
  }
});

test('blocks a commit that only a pull request ref reaches', async (t) => {
  const repo = await protectedRepository();
  const value = sampleToken();
  await repo.commit({ 'a.env': value });
  await repo.preload('HEAD:refs/pull/1/head');
  assertBlocked(t, await repo.push(), value);
});

test('does not believe the old id that a client claims', async (t) => {
  const repo = await protectedRepository();
  const value = sampleToken();
  const leak = await repo.commit({ 'a.env': value });
  const tip = await repo.commit({ 'b.txt': 'b' });
  await repo.preload('HEAD:refs/pull/1/head');
  for (const ref of ['refs/heads/x', leak, `refs/heads/x-g${leak}`, 'refs/pull/1/head~1']) {
    const result = await run(repo.paths.launcher, [], { cwd: repo.server, input: `${leak} ${tip} ${ref}\n` });
    assertBlocked(t, result, value);
  }
});

test('blocks a commit or a blob that a replacement ref masks', async (t) => {
  for (const suffix of ['', ':a.env']) {
    const repo = await protectedRepository();
    const clean = await repo.commit({ 'a.env': 'clean' });
    const value = sampleToken();
    await repo.commit({ 'a.env': value });
    const [masked, mask] = (await repo.git('rev-parse', `HEAD${suffix}`, `${clean}${suffix}`)).split('\n');
    assertAccepted(t, await repo.push(`${clean}:refs/heads/main`, `${mask}:refs/replace/${masked}`));
    assertBlocked(t, await repo.push(), value, 'a.env:1');
  }
});

test('blocks pushing again a commit that the server holds but no ref reaches', async (t) => {
  const { repo, value, leak } = await withOldValue();
  assertAccepted(t, await repo.push('+HEAD~:refs/heads/main'));
  assertBlocked(t, await repo.push(), value, leak);
});

test('blocks a revert that restores a value', async (t) => {
  const { repo, value } = await withOldValue();
  await repo.commit({ 'old.env': null });
  assertAccepted(t, await repo.push());
  await repo.git('revert', '--no-edit', 'HEAD');
  assertBlocked(t, await repo.push(), value, 'old.env:1');
});

test('blocks a leak that a fork has only in its alternate store', async (t) => {
  const { repo: upstream, value } = await withOldValue();
  const fork = await protectedRepository();
  mkdirSync(join(fork.server, 'objects', 'info'), { recursive: true });
  writeFileSync(join(fork.server, 'objects', 'info', 'alternates'), join(upstream.server, 'objects'));
  assertBlocked(t, await run('git', ['push', fork.server, 'HEAD'], { cwd: upstream.work }), value, 'old.env:1');
});

test('allows a packed object that no ref reaches, and blocks it once one does', async (t) => {
  const repo = await protectedRepository();
  const clean = await repo.commit({ 'a.txt': 'a' });
  const value = sampleToken();
  const leak = await repo.commit({ 'a.env': value });
  const command = `${'0'.repeat(40)} ${clean} refs/heads/main`;
  const send = `{ printf '%04x%s\\0000000' ${command.length + 5} '${command}'; echo HEAD | git pack-objects -q --revs --stdout; }`;
  await mustRun('sh', ['-c', `${send} | git receive-pack --stateless-rpc "$0"`, repo.server], { cwd: repo.work });
  t.is(await repo.onServer('rev-parse', 'main'), clean);
  t.is(await repo.onServer('cat-file', '-t', leak), 'commit');
  assertBlocked(t, await repo.push(), value, leak);
});

test('allows a thin pack over an old value, and blocks a token that a delta completes', async (t) => {
  const value = sampleToken();
  const { repo, content } = await withOldValue(`${filler(2000)}${value.slice(0, 20)}\n${filler(2000)}`);
  await repo.onServer('config', 'receive.unpackLimit', '1');
  await repo.commit({ 'old.env': `${content}one more line\n` });
  assertAccepted(t, await repo.push('--thin', 'HEAD'));
  await repo.commit({ 'old.env': content.replace(value.slice(0, 20), value) });
  assertBlocked(t, await repo.push('--thin', 'HEAD'), value, 'old.env:2002', '1 credential.');
});

test('allows editing, reformatting and renaming a file that holds an old value', async (t) => {
  const { repo, value, content } = await withOldValue();
  const steps = [
    { 'old.env': `first\n${content}` },
    { 'old.env': `export TOKEN = "${value}"\r\n` },
    { 'old.env': null, 'moved.env': `export TOKEN = "${value}"\r\n` },
    { 'moved.env': null, 'rewritten.yml': `${filler(30)}token: ${value}\n` },
  ];
  for (const files of steps) {
    await repo.commit(files);
    t.like(await repo.push(), { code: 0, output: '' });
  }
});

test('blocks a new value beside an old one, and an old one copied to another file', async (t) => {
  const { repo, value: old, content } = await withOldValue('');
  const value = sampleToken();
  await repo.commit({ 'old.env': `${content}${value}\n`, 'copy.env': content });
  assertBlocked(t, await repo.push(), old, '2 credentials', 'old.env:2', 'copy.env:1');
});

test('treats a shallow client as any other', async (t) => {
  const { repo, content } = await withOldValue();
  const shallow = join(repo.root, 'shallow');
  await repo.git('clone', '--depth=1', `file://${repo.server}`, shallow);
  const pushEdit = async (text) => {
    writeFileSync(join(shallow, 'old.env'), content + text);
    await mustRun('git', ['commit', '--all', '--message', 'Edit'], { cwd: shallow });
    return run('git', ['push'], { cwd: shallow });
  };
  assertAccepted(t, await pushEdit('edit\n'));
  const value = sampleToken();
  assertBlocked(t, await pushEdit(value), value, '1 credential.');
});

test('works in a SHA-256 repository, and skips submodule pointers', async (t) => {
  const repo = await protectedRepository({ objectFormat: 'sha256' });
  await repo.git('update-index', '--add', '--cacheinfo', `160000,${'ab'.repeat(32)},library`);
  await repo.git('commit', '--message', 'Add a submodule');
  assertAccepted(t, await repo.push());
  const value = sampleToken();
  const commit = await repo.commit({ 'a.env': value });
  t.is(commit.length, 64);
  assertBlocked(t, await repo.push(), value, commit);
});
