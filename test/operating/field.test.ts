// An installed site as an operator runs it: real commands, a real forge, and a server that is not root.
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import ava from 'ava';
import { loadSettings } from '../../cli/settings.ts';
import { isRoot, unprivilegedAccount } from '../../plugin/host/accounts.ts';
import { freePort } from '../../plugin/host/ports.ts';
import { getProgram } from '../../plugin/programs/get.ts';
import { copyOfCheckout, pushLeak, REJECTION } from '../plugin/support.ts';
import { startGitea, workingCopy } from '../support/gitea.ts';
import { eventually } from '../support/intake.ts';
import { reservePort } from '../support/ports.ts';
import { GITEA, needing } from '../support/programs.ts';
import { startReceiver, trustedAuthority } from '../support/receiver.ts';
import { mustRun, run } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startServe } from '../support/serve.ts';

const { test, got: forgeProgram } = await needing(ava, async () => {
  if (!isRoot()) throw new Error('it takes root');
  return getProgram(GITEA);
});
const { valid, rootPath } = await trustedAuthority();
const SERVER = 12_346;
const proxied = [];
const proxy = createServer((request, response) => response.end(String(proxied.push(request.url))));
proxy.on('connect', (request, socket) => socket.end('HTTP/1.1 502 No\r\n\r\n', () => proxied.push(request.url)));
let [gitea, main, root, copy, authority] = [];

const forgeward = (...args) => run(process.execPath, [main, ...args, '--home', gitea.home]);
const inHome = (...names) => join(gitea.home, ...names);
const serve = (t, env) => startServe(t, gitea.home, { NODE_EXTRA_CA_CERTS: authority, ...env }, { user: SERVER, main });

test.before(async () => {
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  const general = {
    PROXY_ENABLED: 'true',
    PROXY_URL: `http://127.0.0.1:${proxy.address().port}`,
    PROXY_HOSTS: '*.test,localhost',
  };
  [gitea, { main }] = await Promise.all([startGitea({ settings: { proxy: general } }), copyOfCheckout()]);
  root = `http://127.0.0.1:${await reservePort()}`;
  authority = join(scratchFolder(), 'authority.pem');
  writeFileSync(authority, readFileSync(rootPath));
  mkdirSync(gitea.home);
  writeFileSync(
    inHome('forgeward.env'),
    `FORGEWARD_LISTEN=${new URL(root).host}\nFORGEWARD_OUTBOUND_ALLOW=127.0.0.0/8,::1/128\n`,
  );
  await mustRun('chown', ['-R', String(SERVER), gitea.home]);
  await mustRun(process.execPath, [
    main,
    'install',
    '--home',
    gitea.home,
    '--forge-config',
    gitea.appIni,
    '--forge-program',
    forgeProgram,
  ]);
  await gitea.restart({ settings: {} });
  copy = await gitea.createRepository('app');
});

test.after.always(() => gitea?.stop());

test.serial(
  "an upgrade takes the home from the server's user, and follows and runs nothing of that user's",
  async (t) => {
    const rootsOwn = scratchFolder();
    writeFileSync(join(rootsOwn, 'file'), 'only for root', { mode: 0o600 });
    chmodSync(rootsOwn, 0o700);
    renameSync(inHome('hook'), join(scratchFolder(), 'hook'));
    symlinkSync(rootsOwn, inHome('hook'));
    symlinkSync(join(rootsOwn, 'file'), inHome('policy', 'planted'));
    await mustRun('chown', [
      '-h',
      String(SERVER),
      ...['', 'hook', 'forgeward.env', 'installed.json', 'policy/planted'].map((name) => inHome(name)),
    ]);
    const before = await mustRun('find', [rootsOwn, '-printf', '%p %u %g %m\n']);

    t.like(await forgeward('install'), { code: 0 });
    t.is(await mustRun('find', [rootsOwn, '-printf', '%p %u %g %m\n']), before);
    const trusted = ['hook', 'forgeward.env', 'installed.json'].map((name) => inHome(name));
    t.is(await mustRun('find', [...trusted, '!', '-uid', '0', '-o', '-perm', '/022']), '');
    t.is(statSync(gitea.home).uid, 0);
    t.regex((await pushLeak(await gitea.createRepository('leaking'))).output, REJECTION);
    t.is(await mustRun('find', [inHome('permits'), '-perm', '/022']), '');
    t.true(existsSync(inHome('permits', String(unprivilegedAccount().uid), 'permit')));

    const passphrase = join(rootsOwn, 'passphrase');
    writeFileSync(passphrase, crypto.randomUUID());
    const backup = () => forgeward('backup', join(rootsOwn, 'site.age'), '--passphrase-file', passphrase);
    t.regex((await backup()).stderr, /no backup was made: EACCES.*planted/);
    await mustRun('rm', [inHome('policy', 'planted')]);
    t.like(await backup(), { code: 0 });
    t.like(await forgeward('migrate'), { code: 0 });
    t.is(await mustRun('find', [inHome('database'), inHome('shared'), '-uid', '0']), '');
  },
);

test.serial('serve binds a low port, and then is root no more', async (t) => {
  const port = await freePort(987).catch(() => freePort(986));
  const { pid } = await serve(t, { FORGEWARD_LISTEN: `127.0.0.1:${port}` });
  t.regex(readFileSync(`/proc/${pid}/status`, 'utf8'), new RegExp(`^Uid:(\\t${SERVER}){4}$[^]*^CapEff:\\t0+$`, 'm'));
  t.is((await fetch(`http://127.0.0.1:${port}/_app/readyz`)).status, 200);
});

test.serial(
  "a user's webhook reaches no other port at the intake's address, and still has the operator's proxy",
  async (t) => {
    await serve(t);
    const reached = [];
    const { host } = loadSettings(gitea.home).server.FORGEWARD_INTAKE_LISTEN;
    const service = createServer((request, response) => response.end(String(reached.push(request.url))));
    await once(service.listen(0, '0.0.0.0').unref(), 'listening');
    const other = await gitea.createRepository('hooked');
    for (const url of [
      `http://${host}:${service.address().port}/`,
      `http://LOCALHOST:${service.address().port}/`,
      'http://plain.test/hook',
      'https://secure.test/hook',
    ]) {
      const hook = { type: 'gitea', active: true, events: ['push'], config: { url, content_type: 'json' } };
      await gitea.api.call('POST', '/repos/acme/hooked/hooks', hook);
    }
    await other.commit({ a: '1' });
    await other.push();
    await eventually(() => ['http://plain.test/hook', 'secure.test:443'].every((url) => proxied.includes(url)));
    t.deepEqual(reached, []);
  },
);

test.serial('a restart loses no event, and after a crash the pushes come and the log shows the gap', async (t) => {
  const receiver = await startReceiver(t, valid);
  let server = await serve(t);
  const created = await forgeward('token', 'create', '--user', gitea.admin.user, '--json');
  const headers = { authorization: `Bearer ${JSON.parse(created.stdout).token}`, 'content-type': 'application/json' };
  const api = async (path, body) =>
    (
      await fetch(`${root}/_app/api/v1/orgs/acme${path}`, {
        method: body ? 'POST' : 'GET',
        headers,
        body: JSON.stringify(body),
      })
    ).json();
  const { id } = await api('/webhooks', { url: receiver.url, events: ['push', 'issues'], repo: 'app' });
  t.truthy(id, created.stderr);
  const received = () => receiver.requests.map(({ body }) => JSON.parse(body));
  const gaps = async () => (await api(`/webhooks/${id}/deliveries`)).deliveries.filter(({ event }) => event === 'gap');

  for (const title of ['First', 'Second']) {
    await server.stop();
    await gitea.api.call('POST', '/repos/acme/app/issues', { title });
    server = await serve(t);
    await eventually(() => received().some(({ issue }) => issue?.title === title));
  }
  t.deepEqual(await gaps(), []);

  const heard = await copy.commit({ a: '1' });
  await copy.push();
  await eventually(() => received().some(({ after }) => after === heard));
  await server.stop('SIGKILL');
  // A stand-in ends when its spool is gone, as it does with its machine.
  const spool = inHome('intake-spool');
  const { host, port } = loadSettings(gitea.home).server.FORGEWARD_INTAKE_LISTEN;
  renameSync(spool, `${spool}.away`);
  await eventually(() => freePort(port, host).catch(() => false));
  renameSync(`${spool}.away`, spool);
  const missed = await copy.commit({ a: '2' });
  await copy.push();
  await eventually(async () =>
    (await gitea.api.call('GET', '/orgs/acme/activities/feeds'))[0].content.includes(missed),
  );
  await serve(t);
  t.like(await eventually(() => received().find(({ after }) => after === missed)), {
    ref: 'refs/heads/main',
    before: heard,
    commits: [{ id: missed }],
    repository: { full_name: 'acme/app' },
    recovered: true,
  });
  t.is(received().filter(({ after }) => after === heard).length, 1);
  t.regex((await gaps())[0].error, /other than pushes may have been missed from 20/);
});

test.serial("the forge's user cannot disable the dispatcher, and without it the site root takes no push", async (t) => {
  const dispatcher = join(gitea.gitHome, 'forgeward-hooks');
  if (!existsSync(dispatcher)) return t.pass(t.log('this git needs no dispatcher'));
  await run('setpriv', ['--reuid=nobody', 'sh', '-c', 'chmod -R a-x "$0"; rm -rf "$0"', dispatcher]);
  t.is(statSync(join(dispatcher, 'pre-receive')).mode, 0o100_755);

  const server = await serve(t);
  const throughRoot = await workingCopy(gitea.cloneUrl('acme/app').replace(/:\d+\//, `:${new URL(root).port}/`));
  await throughRoot.commit({ b: '1' });
  for (const damage of ['chmod a-x update', 'chmod -R o-rwx .', 'sed -i /hooksPath/Id ../.gitconfig', 'rm -r "$PWD"']) {
    await mustRun('sh', [
      '-c',
      `cd "$0" && ${damage} && chown nobody "$1"`,
      dispatcher,
      join(gitea.gitHome, '.gitconfig'),
    ]);
    t.regex((await throughRoot.push('HEAD:refs/heads/new')).output, /its hook has been switched off/, damage);
    await eventually(() => server.log().includes('so git skips the scan'));
    t.like(await forgeward('install', '--hook-only'), { code: 0 });
  }
  t.like(await throughRoot.push('HEAD:refs/heads/new'), { code: 0 });
});

test.serial('outside the temporary folder the dispatcher is immutable, until an uninstall', async (t) => {
  const probe = scratchFolder();
  const dispatcher = join(gitea.gitHome, 'forgeward-hooks');
  if ((await run('sh', ['-c', 'chattr +i "$0" && chattr -i "$0"', probe])).code !== 0 || !existsSync(dispatcher))
    return t.pass(t.log('nothing can be immutable here'));
  chmodSync(probe, 0o1777);
  t.teardown(() => run('chattr', ['-R', '-i', dispatcher]));
  await mustRun(process.execPath, [main, 'install', '--home', gitea.home], { env: { TMPDIR: probe } });
  t.not((await run('rm', ['-rf', dispatcher])).code, 0);
  t.like(await forgeward('uninstall'), { code: 0 });
  t.false(existsSync(dispatcher));
});
