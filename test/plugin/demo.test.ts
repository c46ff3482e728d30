import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ava from 'ava';
import { ForgeApi } from '../../plugin/api.ts';
import { isRoot, unprivilegedAccount } from '../../plugin/host/accounts.ts';
import { GITEA, needingPrograms } from '../support/programs.ts';
import { FORGEWARD, forgeward, PROJECT_ROOT, run, TEST_ENV } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';
import { copyOfCheckout, REJECTION, writeScript } from './support.ts';

const { test, paths } = await needingPrograms(ava, GITEA);

/** Runs the demo until its standard output matches `ready`. */
async function startDemo(t, args, ready, options = {}) {
  const child = spawn(process.execPath, args, { env: TEST_ENV, ...options });
  const closed = once(child, 'close');
  const stop = async (signal) => {
    child.kill(signal);
    return (await closed)[0];
  };
  t.teardown(() => stop('SIGTERM'));
  let stdout = '';
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  await new Promise((resolve, reject) => {
    child.stdout.on('data', (text) => ready.test((stdout += text)) && resolve());
    child.on('close', () => reject(new Error(`the demo ended early:\n${stdout}${stderr}`)));
  });
  return { stdout, stop };
}

test.serial(`as ${isRoot() ? 'root' : 'this user'}, prints its ready line, stops, and keeps its data`, async (t) => {
  const home = scratchFolder();
  chmodSync(home, 0o700);
  const args = ['demo', '--json', '--port', '0', '--home', home];
  const first = await startDemo(t, [FORGEWARD, ...args], /\n/);
  const ready = JSON.parse(first.stdout);
  const authorization = `Basic ${btoa(`${ready.forge_user}:${ready.forge_password}`)}`;
  const user = await fetch(`${ready.root_url}/api/v1/user`, { headers: { authorization } });
  t.like(await user.json(), { login: ready.forge_user, is_admin: true });
  await new ForgeApi(ready.root_url, ready.forge_token).call('POST', `/orgs/${ready.org}/repos`, { name: 'kept' });
  const get = (url, token) => fetch(url, { headers: { authorization: `Bearer ${token}` } });
  t.is((await (await get(`${ready.base_url}/users/me`, ready.token)).json()).login, ready.forge_user);
  t.is((await get(`${ready.base_url}/orgs/${ready.org}`, ready.token)).status, 200);
  t.is((await (await get(`${ready.base_url}/partner/me`, ready.partner_token)).json()).agreement_status, 'active');
  t.regex(
    (await forgeward(['doctor', '--home', home])).stdout,
    /ok +\S+ is served by Forgeward[^]*ok +the forge's last event arrived/,
  );

  t.regex((await forgeward(args)).stderr, /already running/);
  t.regex((await forgeward([...args, '--port', new URL(ready.root_url).port])).stderr, /port \d+ is in use/);
  t.is(await first.stop('SIGTERM'), 0);
  await t.throwsAsync(fetch(ready.root_url));

  const again = JSON.parse((await startDemo(t, [FORGEWARD, ...args], /\n/)).stdout);
  const api = new ForgeApi(again.root_url, ready.forge_token);
  t.is((await api.try('GET', `/repos/${ready.org}/kept`)).status, 200);
  t.is((await api.call('GET', '/admin/hooks')).length, 1);
  t.deepEqual([again.token, again.partner_token], [ready.token, ready.partner_token]);
  t.is((await get(`${again.base_url}/users/me`, ready.token)).status, 200);
});

test.serial('as an ordinary user, shows both pushes and commands that work, in a home of its own', async (t) => {
  const account = unprivilegedAccount();
  const HOME = scratchFolder();
  if (account) chownSync(HOME, account.uid, account.gid);
  const { main } = await copyOfCheckout();
  const env = { HOME, PATH: `${dirname(paths[0])}:${process.env.PATH}` };
  const { stdout, stop } = await startDemo(t, [main, 'demo', '--port', '0'], /Ctrl-C/, { ...account, env, cwd: HOME });

  t.regex(stdout, /accepted:[^]*HEAD -> main[^]*rejected:[^]*Forgeward rejected this push[^]*\.env:1/);
  t.true(existsSync(join(HOME, '.local/share/forgeward-demo')));
  t.false(existsSync(join(HOME, '.local/share/forgeward')));
  const commands = /another terminal:([^]*)Other commands/.exec(stdout)[1];
  t.regex((await run('sh', ['-c', commands], { cwd: scratchFolder() })).output, REJECTION);
  t.is(await stop('SIGINT'), 0);
});

ava('refuses the home of a real install', async (t) => {
  const home = scratchFolder();
  writeFileSync(join(home, 'forgeward.env'), 'FORGEWARD_FORGE_URL=http://forge.invalid\n');
  t.regex((await forgeward(['demo', '--port', '0', '--home', home])).stderr, /serves a real forge/);
});

ava('install.sh shows its usage, and says what is missing', async (t) => {
  const script = join(PROJECT_ROOT, 'install.sh');
  const bare = await run(script, []);
  t.is(bare.code, 2);
  t.regex(bare.stderr, /--demo[^]*--forge-config/);

  const PATH = scratchFolder();
  const complaint = async () => (await run(script, ['--demo'], { env: { PATH } })).stderr;
  t.regex(await complaint(), /Node\.js is missing/);
  symlinkSync(process.execPath, join(PATH, 'node'));
  t.regex(await complaint(), /npm is missing/);
  writeScript(join(PATH, 'npm'), 'exit 1');
  t.regex(await complaint(), /git is missing/);
});
