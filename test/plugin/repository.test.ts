import { chmodSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { isRoot } from '../../plugin/host/accounts.ts';
import { workingCopy } from '../support/gitea.ts';
import { forgeward, mustRun, run } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';
import { copyOfCheckout, pushClean, pushLeak, REJECTION, stateOf, writeScript } from './support.ts';

async function bareRepository(...initArgs) {
  const root = scratchFolder();
  const [path, home] = [join(root, 'app.git'), join(root, 'home')];
  await mustRun('git', ['init', '--quiet', '--bare', ...initArgs, path]);
  const command = (...args) => forgeward([...args, '--home', home]);
  return { path, home, command, install: () => command('install', '--repo', path), copy: await workingCopy(path) };
}

test('protects a bare repository, changes nothing the second time, and uninstalls without a trace', async (t) => {
  const { path, home, command, install, copy } = await bareRepository();
  const before = stateOf(path);
  t.regex((await install()).output, /is protected/);
  const installed = stateOf(path, home);
  t.regex((await install()).output, /nothing changed/);
  t.like(await command('doctor'), { code: 0 });
  t.deepEqual(stateOf(path, home), installed);
  await command('uninstall', '--repo', path);
  t.deepEqual(stateOf(path), before);
  t.like(await command('doctor'), { code: 1 });

  await install();
  t.like(await pushClean(copy), { code: 0 });
  t.regex((await pushLeak(copy)).output, REJECTION);
});

test('keeps a hook that was already there, under its own name and with its say', async (t) => {
  const { path, command, install, copy } = await bareRepository();
  writeScript(join(path, 'hooks', 'pre-receive'), 'echo "I am $(basename "$0")" >&2; ! grep -q frozen');
  const configuration = () => stateOf(join(path, 'hooks'), join(path, 'config'));
  const before = configuration();
  await install();

  const clean = await pushClean(copy);
  t.is(clean.code, 0);
  t.regex(clean.output, /I am pre-receive\s/);
  t.regex((await copy.push('HEAD:refs/heads/frozen')).output, /hook declined/);
  t.regex((await pushLeak(copy)).output, REJECTION);

  await command('uninstall');
  t.deepEqual(configuration(), before);
  t.false(existsSync(join(path, 'forgeward-hooks')));
});

test('a canary that gets past a broken hook leaves nothing in the repository', async (t) => {
  const { path, command, install } = await bareRepository('--object-format=sha256');
  t.like(await install(), { code: 0 });
  chmodSync(join(path, 'hooks', 'pre-receive'), 0o644);
  const before = stateOf(path);
  const { code, output } = await command('doctor');
  t.is(code, 1);
  t.regex(output, /is not executable[^]*was not rejected/);
  t.deepEqual(stateOf(path), before);
});

test('the hook works after the checkout is moved', async (t) => {
  const { path, home, copy } = await bareRepository();
  const checkout = await copyOfCheckout();
  t.like(await run(process.execPath, [checkout.main, 'install', '--repo', path, '--home', home]), { code: 0 });
  renameSync(checkout.path, join(scratchFolder(), 'moved'));
  t.like(await pushClean(copy), { code: 0 });
  t.regex((await pushLeak(copy)).output, REJECTION);
});

test('doctor names a repository that is gone, and uninstall forgets it', async (t) => {
  const { path, command, install } = await bareRepository();
  await install();
  rmSync(path, { recursive: true });
  t.regex((await command('doctor')).output, /problem .*does not exist/);
  t.regex((await command('uninstall')).output, /Forgot/);
});

test('says what is wrong with a target, and creates no home', async (t) => {
  const { home, command, copy } = await bareRepository();
  const refusals = [
    [[], /say what to protect/],
    [['--repo', copy.path], /not a bare git repository/],
    [['--repo', join(copy.path, '.git')], /not a bare git repository/],
    [['--forge-config', join(copy.path, 'app.ini')], /no such file/],
    [['--forge-config', copy.path], /is a folder/],
  ];
  for (const [args, message] of refusals) {
    const { code, stderr } = await command('install', ...args);
    t.is(code, 2);
    t.regex(stderr, message);
  }
  t.false(existsSync(home));
});

(isRoot() ? test : test.skip)("under root, refuses a home that the repository's owner cannot use", async (t) => {
  const [first, second] = [await bareRepository(), await bareRepository()];
  await mustRun('chown', ['-R', '60001:60001', first.path]);
  await mustRun('chown', ['-R', '60002:60002', second.path]);
  t.like(await first.install(), { code: 0 });
  t.regex((await first.command('install', '--repo', second.path)).stderr, /belongs to another group/);
  t.like(await first.command('doctor'), { code: 0 });

  mkdirSync(join(second.home, 'in-use'), { recursive: true, mode: 0o700 });
  t.regex((await second.install()).stderr, /must run the hook but cannot enter/);
});
