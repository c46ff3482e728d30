import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ava from 'ava';
import { getProgram } from '../../plugin/programs/get.ts';
import { pushClean, pushLeak, REJECTION } from '../plugin/support.ts';
import { loopbackCertificate } from '../support/certificate.ts';
import { startGitea, workingCopy } from '../support/gitea.ts';
import { eventually } from '../support/intake.ts';
import { getNginx } from '../support/nginx.ts';
import { reservePort } from '../support/ports.ts';
import { GITEA, needing } from '../support/programs.ts';
import { accessLogOf, digestOf } from '../support/registry.ts';
import { mustRun, PROJECT_ROOT, run } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startSite } from '../support/site.ts';

const { test, got: program } = await needing(ava, () => getProgram(GITEA).then(getNginx));
const CLIENT = '127.0.0.77';
const folder = scratchFolder();
const stoppers = [];
let [gitea, site, org, root, plainRoot, certPath] = [];

/** The example as it stands, but for what an operator changes too: addresses and paths. */
function writeConfig(replacements) {
  let example = readFileSync(join(PROJECT_ROOT, 'docs', 'nginx.conf'), 'utf8');
  for (const [from, to] of Object.entries(replacements)) {
    if (!example.includes(from)) throw new Error(`the example has no ${from}`);
    example = example.replaceAll(from, to);
  }
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  const main = `daemon off; pid nginx.pid; events {} http { access_log off; ${temporary.join(' ')}\n${example}}`;
  writeFileSync(join(folder, 'nginx.conf'), main);
}

const curlArguments = (...args) => ['--silent', '--noproxy', '*', '--cacert', certPath, '--interface', CLIENT, ...args];
const curl = (...args) => mustRun('curl', curlArguments(...args));

test.before(async () => {
  ({ certPath } = await loopbackCertificate());
  const proxySignIn = { ENABLE_REVERSE_PROXY_AUTHENTICATION: true, ENABLE_REVERSE_PROXY_AUTHENTICATION_API: true };
  gitea = await startGitea({ settings: { service: proxySignIn } });
  stoppers.unshift(() => gitea.stop());
  await gitea.protect();
  const [port, plainPort] = [await reservePort(), await reservePort()];
  [root, plainRoot] = [`https://127.0.0.1:${port}`, `http://127.0.0.1:${plainPort}`];
  const env = { FORGEWARD_ROOT_URL: root, FORGEWARD_TRUSTED_PROXIES: '127.0.0.1' };
  site = await startSite(gitea, { home: gitea.home, env });
  stoppers.unshift(() => site.stop());

  writeConfig({
    'listen 80': `listen 127.0.0.1:${plainPort}`,
    'listen 443': `listen 127.0.0.1:${port}`,
    'http://127.0.0.1:8080': site.url,
    '/etc/ssl/forgeward': dirname(certPath),
    '/var/log/nginx': folder,
  });
  const nginx = spawn(program, ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], { stdio: ['ignore', 2, 2] });
  const closed = once(nginx, 'close');
  stoppers.unshift(() => (nginx.kill(), closed));
  await eventually(async () => (await run('curl', curlArguments('--fail', `${root}/_app/healthz`))).code === 0);
  org = await site.createOrg();
});

test.after.always(async () => {
  for (const stop of stoppers) await stop();
});

test.serial('over TLS, a large clean push is accepted and one with a credential is rejected', async (t) => {
  await gitea.api.call('POST', '/orgs/acme/repos', { name: 'app' });
  const url = gitea
    .cloneUrl('acme/app')
    .replace('http:', 'https:')
    .replace(new URL(gitea.url).host, new URL(root).host);
  const copy = await workingCopy(url, { GIT_SSL_CAINFO: certPath });
  // Past nginx's usual limit, and past the size at which git sends chunks.
  await copy.commit({ 'noise.bin': randomBytes(3_000_000) });
  t.like(await pushClean(copy), { code: 0 });
  const rejected = await pushLeak(copy);
  t.not(rejected.code, 0);
  t.regex(rejected.output, REJECTION);
});

test.serial("a large package goes up and down, and the access log has the client's own address", async (t) => {
  const [sent, received] = [join(folder, 'sent.bin'), join(folder, 'received.bin')];
  writeFileSync(sent, randomBytes(40_000_000));
  const { forgeToken } = org.owner;
  const url = `${root}/api/packages/${org.slug}/generic/tool/1.0/tool.bin?token=${forgeToken}`;
  const common = ['--write-out', '%{http_code}', '--header', 'X-Forwarded-For: 192.0.2.1', url];
  t.is(await curl('--upload-file', sent, ...common), '201');
  t.is(await curl('--output', received, ...common), '200');
  t.is(digestOf(readFileSync(received)), digestOf(readFileSync(sent)));

  await eventually(async () => (await accessLogOf(org)).length === 2);
  t.deepEqual((await accessLogOf(org)).map(({ action, client_ip }) => `${action} ${client_ip}`).sort(), [
    `download ${CLIENT}`,
    `upload ${CLIENT}`,
  ]);
  const log = readFileSync(join(folder, 'forgeward.log'), 'utf8');
  t.regex(log, /^127\.0\.0\.77 .* PUT \S+tool\.bin 201/m);
  t.false(log.includes(forgeToken));
});

test.serial("a client's sign-in header stops at nginx, and plain HTTP is sent to TLS", async (t) => {
  const header = { 'X-WebAuth-User': org.owner.login };
  t.is((await fetch(`${site.url}/api/v1/user`, { headers: header })).status, 200);
  const shown = (what, ...args) => curl('--output', '/dev/null', '--write-out', `%{${what}}`, ...args);
  t.is(await shown('http_code', '--header', `X-WebAuth-User: ${org.owner.login}`, `${root}/api/v1/user`), '401');
  t.is(await shown('redirect_url', `${plainRoot}/acme`), 'https://127.0.0.1/acme');
});
