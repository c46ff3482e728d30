import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { workingCopy } from '../support/gitea.ts';
import { forgeward, mustRun } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';
import { pushClean, pushLeak, REJECTION, stateOf, writeScript } from './support.ts';

/** A forge's files without its server. Real git pushes to its one repository under the forge's git home. */
async function forgeOnDisk({ gitConfig = () => '', ini = () => '', gitVersion = '2.43.0' } = {}) {
  const root = scratchFolder();
  const work = join(root, "the forge's #1");
  const gitHome = join(work, 'data', 'home');
  const repository = join(work, 'data', 'forgejo-repositories', 'acme', 'app.git');
  const appIni = join(root, 'app.ini');
  const git = join(root, 'git');
  mkdirSync(gitHome, { recursive: true });
  writeScript(git, `[ "$1" = --version ] && echo "git version ${gitVersion}" || exec git "$@"`);
  writeFileSync(join(gitHome, '.gitconfig'), `[user]\n\tname = Forge\n${gitConfig(gitHome)}`);
  writeFileSync(appIni, `; Our forge\r\nWORK_PATH = \`${work}\`\r\n[git]\r\nPATH = ${git}\r\n${ini(gitHome)}`);
  await mustRun('git', ['init', '--quiet', '--bare', repository]);
  const copy = await workingCopy(repository, { GIT_CONFIG_GLOBAL: join(gitHome, '.gitconfig') });
  const command = (...args) => forgeward([...args, '--home', join(root, 'our home')]);
  const install = (...args) => command('install', '--forge-config', appIni, ...args);
  return { work, gitHome, repository, appIni, copy, command, install };
}

const centralHooks = (gitHome) => `[core]\n\thooksPath = "${gitHome}/hooks"\n`;

function writeForgejoHooks(gitHome) {
  const runEach = 'for hook in "$0.d"/*; do [ ! -x "$hook" ] || echo "$input" | "$hook" || exit 1; done';
  writeScript(join(gitHome, 'hooks', 'pre-receive'), `input=$(cat)\n${runEach}`);
  writeScript(join(gitHome, 'hooks', 'pre-receive.d', 'gitea'), 'echo "the forge was asked" >&2');
}

test("on Forgejo's layout, adds one file to the central hooks and removes it again", async (t) => {
  const forge = await forgeOnDisk({ gitConfig: centralHooks });
  writeForgejoHooks(forge.gitHome);
  const before = stateOf(forge.appIni, forge.gitHome);

  t.regex((await forge.install()).output, /central-directory method/);
  const added = Object.entries(stateOf(forge.appIni, forge.gitHome)).filter(([path, state]) => before[path] !== state);
  t.deepEqual(
    added.map(([path]) => path),
    [join(forge.gitHome, 'hooks', 'pre-receive.d', 'forgeward')],
  );
  t.like(await pushClean(forge.copy), { code: 0 });
  t.regex((await pushLeak(forge.copy)).output, REJECTION);
  t.like(await forge.command('doctor'), { code: 0 });

  await forge.command('uninstall');
  t.deepEqual(stateOf(forge.appIni, forge.gitHome), before);
});

test('doctor notices an upgrade to central hooks, and install follows it', async (t) => {
  const forge = await forgeOnDisk();
  t.regex((await forge.install()).output, /dispatcher method/);
  writeForgejoHooks(forge.gitHome);
  writeFileSync(join(forge.gitHome, '.gitconfig'), centralHooks(forge.gitHome));

  t.regex((await forge.command('doctor')).output, /dispatcher method no longer works/);
  t.regex((await forge.install()).output, /central-directory method/);
  t.notRegex(readFileSync(forge.appIni, 'utf8'), /hooksPath|git\.config/);
  t.like(await forge.command('doctor'), { code: 0 });
});

test("keeps running the operator's own core.hooksPath, and restores it", async (t) => {
  const forge = await forgeOnDisk({
    gitConfig: (gitHome) => `[core]\n\thooksPath = "${gitHome}/own"\n`,
    ini: (gitHome) => `[git.config]\r\ncore.hookspath = \`${gitHome}/own\``,
  });
  writeScript(join(forge.gitHome, 'own', 'pre-receive'), 'echo "own pre-receive" >&2');
  writeScript(join(forge.gitHome, 'own', 'reference-transaction'), 'echo "own transaction $1" >&2');
  const before = stateOf(forge.appIni, forge.gitHome);

  await forge.install();
  t.regex((await forge.install()).output, /nothing changed/);
  t.regex((await pushClean(forge.copy)).output, /own pre-receive[^]*own transaction committed/);
  t.regex((await pushLeak(forge.copy)).output, REJECTION);

  await forge.command('uninstall');
  t.deepEqual(stateOf(forge.appIni, forge.gitHome), before);
});

test('doctor names a missing script, a key lost from app.ini and a repository that opts out', async (t) => {
  const forge = await forgeOnDisk();
  const original = readFileSync(forge.appIni);
  await forge.install();
  rmSync(join(forge.gitHome, 'forgeward-hooks', 'proc-receive'));
  writeFileSync(forge.appIni, original);
  appendFileSync(join(forge.repository, 'config'), '[core]\n\thooksPath = hooks\n');

  const { code, output } = await forge.command('doctor');
  t.is(code, 1);
  t.regex(output, /proc-receive is missing/);
  t.regex(output, /core\.hooksPath in .*app\.ini is not set/);
  t.regex(output, /app\.git\/config sets core\.hooksPath/);
});

test('refuses the config hook on a git that would ignore it', async (t) => {
  const forge = await forgeOnDisk({ gitVersion: '2.9.5' });
  const { code, stderr } = await forge.install('--method', 'config-hook');
  t.is(code, 2);
  t.regex(stderr, /version 2\.9\.5, and git before 2\.54 ignores/);
});

test('undoes an install whose canary gets through', async (t) => {
  const forge = await forgeOnDisk({ gitConfig: centralHooks });
  writeForgejoHooks(forge.gitHome);
  writeScript(join(forge.gitHome, 'hooks', 'pre-receive'), 'exit 0');
  const before = stateOf(forge.appIni, forge.gitHome);
  const { code, stderr } = await forge.install();
  t.is(code, 2);
  t.regex(stderr, /could not be protected: a canary push with a credential was not rejected/);
  t.deepEqual(stateOf(forge.appIni, forge.gitHome), before);
});

test('asks for a work path that app.ini does not give, and remembers it', async (t) => {
  const forge = await forgeOnDisk();
  writeFileSync(forge.appIni, readFileSync(forge.appIni, 'utf8').replace('WORK_PATH', '; WORK_PATH'));
  t.regex((await forge.install()).stderr, /--work-path/);
  t.regex((await forge.install('--work-path', scratchFolder())).stderr, /Start the forge once/);
  t.like(await forge.install('--work-path', forge.work), { code: 0 });
  t.like(await forge.command('uninstall'), { code: 0 });
  t.false(existsSync(join(forge.gitHome, 'forgeward-hooks')));
});
