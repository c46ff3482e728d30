import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ava from 'ava';
import { createConnection } from 'mysql2/promise';
import { startControlPlane } from '../../../../cli/control-plane.ts';
import { loadSettings } from '../../../../cli/settings.ts';
import { storeForgeToken } from '../../../../control-plane/platform/core/forge-connection.ts';
import { Keyring } from '../../../../control-plane/platform/core/keyring.ts';
import { TRUST_ROOT_PATH } from '../../../../control-plane/exports/format.ts';
import { attachIntake, detachIntake } from '../../../../control-plane/events/intake/setup.ts';
import { examineControlPlane } from '../../../../control-plane/operations/setup/doctor.ts';
import { hookPaths } from '../../../../hooks/home.ts';
import { readSnapshot } from '../../../../hooks/policy/read.ts';
import { openSite } from '../../../../plugin/install/site.ts';
import { eventually } from '../../../support/intake.ts';
import { reservePort } from '../../../support/ports.ts';
import { needingPrograms } from '../../../support/programs.ts';
import { samplesAt } from '../../../support/metrics.ts';
import { newReplica, REPLICA_PROGRAMS, startReplicas } from '../../../support/replicas.ts';
import { sampleToken } from '../../../support/samples.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { runExport } from '../../exports/support.ts';
import { PATH_OVERRIDE } from '../../push-protection/push-support.ts';

const { test } = await needingPrograms(ava, ...REPLICA_PROGRAMS);

const WRITES = 20;
const ORG = '/orgs/acme';
let site;

test.before(async () => {
  site = await startReplicas({
    env: { FORGEWARD_WRITES_PER_MINUTE: String(WRITES) },
    envOf: async () => ({ FORGEWARD_METRICS_LISTEN: `127.0.0.1:${await reservePort()}` }),
  });
});
test.after.always(() => site?.stop());

const clientsOf = (token) => [site.a, site.b].map((replica) => replica.withToken(token));
const checksOf = async ({ url }) => (await (await fetch(`${url}/_app/readyz`)).json()).checks;
const atOnce = (count, each) => Promise.all(Array.from({ length: count }, (_, index) => each(index)));

/** A new token, with all of its allowance: its `id`, and a client for each replica. */
async function newToken() {
  const { body } = await site.a.withToken(site.token)('POST', '/users/me/tokens', { name: 'test', scopes: ['*'] });
  return { id: body.id, clients: clientsOf(body.token) };
}

async function sql(query, values) {
  const connection = await createConnection(site.databaseUrl);
  return (await connection.query(query, values).finally(() => connection.end()))[0];
}

test.serial('a token has one rate limit, whichever replica it asks', async (t) => {
  const { clients } = await newToken();
  // A replica that found Valkey slow as it started counts by itself until its next probe.
  await eventually(async () =>
    (await Promise.all([site.a, site.b].map(checksOf))).every(({ valkey }) => valkey === 'ok'),
  );
  const answers = await atOnce(WRITES + 20, (index) => clients[index % 2]('DELETE', '/users/me/tokens/999999'));
  t.is(answers.filter(({ status }) => status === 404).length, WRITES);
  t.is(answers.filter(({ status }) => status === 429).length, 20);
});

test.serial('a token revoked on one replica is refused by the very next request to the other', async (t) => {
  for (const [here, there] of [
    [0, 1],
    [1, 0],
  ]) {
    const { id, clients } = await newToken();
    t.is((await clients[there]('GET', '/users/me')).status, 200);
    t.is((await clients[here]('DELETE', `/users/me/tokens/${id}`)).status, 204);
    t.is((await clients[there]('GET', '/users/me')).status, 401);
  }
});

test.serial('the audit chain is unbroken after writes to both replicas at once', async (t) => {
  const { clients } = await newToken();
  const made = await atOnce(WRITES, (index) =>
    clients[index % 2]('POST', `${ORG}/tokens`, { name: `token ${index}`, scopes: ['orgs:read'] }),
  );
  t.deepEqual([...new Set(made.map(({ status }) => status))], [201]);
  for (const api of clients) t.like((await api('GET', `${ORG}/audit/verify`)).body, { ok: true });
  const { events } = (await clients[1]('GET', `${ORG}/audit?limit=100`)).body;
  t.is(events.filter(({ action }) => action === 'token.created').length, WRITES);
  t.notRegex(site.a.log() + site.b.log(), /audit checkpoint/);
});

test.serial('a tick that both schedulers see is one run', async (t) => {
  const names = ['auto-resolve', 'deal-protection', 'export-expiry', 'retention', 'statements', 'token-expiry'];
  const runsOf = (name) => (site.a.log() + site.b.log()).split(`"job":"${name}","result"`).length - 1;
  // Both look at the table on the same second of the clock. No real tick may add a run meanwhile.
  await sql("UPDATE cron_jobs SET next_run_at = '2999-01-01'");
  await eventually(async () => (await sql('SELECT name FROM cron_jobs WHERE lease IS NOT NULL')).length === 0);
  const before = names.map(runsOf);
  await sql("UPDATE cron_jobs SET next_run_at = '2000-01-01' WHERE name IN (?)", [names]);
  await eventually(() => names.every((name, index) => runsOf(name) > before[index]));
  await eventually(async () => (await sql("SELECT name FROM cron_jobs WHERE next_run_at < '2001-01-01'")).length === 0);
  t.deepEqual(
    names.map((name, index) => runsOf(name) - before[index]),
    names.map(() => 1),
  );
});

test.serial("an override made on one replica reaches both hosts' hooks", async (t) => {
  const { a, b, gitea } = site;
  const [viaA, viaB] = (await newToken()).clients;
  const copy = await gitea.createRepository('app');
  const override = async (api, body) => {
    const { id } = (await api('POST', `${ORG}/push-protection/overrides`, body)).body;
    const holdsIt = ({ home }) =>
      readSnapshot(hookPaths(home).snapshot).orgs[0]?.overrides.some((each) => each.id === String(id));
    await eventually(() => holdsIt(a) && holdsIt(b));
  };
  const isAccepted = async (files) => {
    await copy.commit(files);
    const { code, output } = await copy.push();
    if (code === 0) return true;
    t.regex(output, /pre-receive hook declined/);
    await copy.git('reset', '--hard', 'HEAD~');
    return false;
  };
  const [value, fixture] = [sampleToken(), sampleToken()];

  t.false(await isAccepted({ 'a.env': value, 'fixtures/a.env': fixture }));
  const [{ findings }] = (await viaA('GET', `${ORG}/push-protection/events`)).body.events;
  const { fingerprint } = findings.find(({ path }) => path === 'a.env');
  await override(viaA, PATH_OVERRIDE);
  await override(viaB, { kind: 'match', fingerprint, reason: 'Revoked' });
  t.true(await isAccepted({ 'a.env': value, 'fixtures/a.env': fixture }));

  await b.takePushes();
  t.true(await isAccepted({ 'fixtures/b.env': sampleToken() }));
  t.true(await isAccepted({ 'b.env': value }));
  t.false(await isAccepted({ 'c.env': sampleToken() }));
  const { events } = (await viaB('GET', `${ORG}/push-protection/events`)).body;
  t.like(events, [{ type: 'rejected' }, { type: 'override_used', findings: [{ path: 'b.env', fingerprint }] }]);
});

test.serial('each replica reports the site and its own host, and names no tenant', async (t) => {
  const samplesOf = ({ env }) => samplesAt(env.FORGEWARD_METRICS_LISTEN);
  for (const replica of [site.a, site.b]) {
    await eventually(async () => (await checksOf(replica)).replicas === 'ok');
    const samples = await samplesOf(replica);
    t.like(samples, {
      forgeward_replicas: 2,
      forgeward_replica_disagreements: 0,
      'forgeward_dependency_up{dependency="shared_directory"}': 1,
      'forgeward_push_protection_events_total{type="rejected"}': 1,
      'forgeward_cron_last_run_failed{name="retention"}': 0,
      'forgeward_http_requests_total{route="/orgs/{slug}/tokens",method="POST",status="201"}': WRITES / 2,
    });
    t.notRegex(Object.keys(samples).join(), /acme|ffp_|127\.0\.0\.1/);
  }
});

test.serial('a host without the shared directory is refused before it can sign anything', async (t) => {
  const stray = await newReplica(site.gitea, { ...site.settings, FORGEWARD_SHARED_DIR: scratchFolder() });
  const message = /used with the key \w+, which is not in \S+\. Set FORGEWARD_SHARED_DIR/;
  await t.throwsAsync(startControlPlane(stray.home, loadSettings(stray.home, {}).server), { message });
  await t.throwsAsync(stray.forgeward('token', 'create', '--user', site.gitea.admin.user, '--scopes', '*'), {
    message,
  });
});

test.serial("an operator's override on one host only is noticed by the other", async (t) => {
  const { a, b } = site;
  await a.forgeward('override', 'add', '--all', '--path', 'vendor/**', '--reason', 'Not ours');
  await eventually(async () => (await checksOf(b)).replicas === 'differ');
  t.regex(b.log(), /the replica \S+ differs in the operator's overrides/);
  t.is((await fetch(`${b.url}/_app/readyz`)).status, 200);
  const { checks } = await examineControlPlane(b.home, loadSettings(b.home, {}).server, []);
  const warnings = checks.filter(({ status }) => status === 'warning').map(({ message }) => message);
  t.regex(warnings.join(), /the replica \S+ differs in the operator's overrides/);
});

test.serial("hosts share the forge's one system webhook, and one that leaves does not take it", async (t) => {
  const { gitea, sharedDir } = site;
  const target = { kind: 'forge', path: gitea.appIni };
  storeForgeToken(new Keyring(join(sharedDir, 'keys')), gitea.admin.token);
  const hookUrls = async () => (await gitea.api.call('GET', '/admin/hooks')).map(({ config }) => config.url);
  async function attach(env = {}) {
    const home = scratchFolder();
    const settings = loadSettings(home, { ...site.settings, ...env }).server;
    const request = {
      home,
      settings,
      site: openSite(target),
      keyring: new Keyring(join(sharedDir, 'keys')),
      forgeUrl: gitea.url,
      saveSettings() {},
    };
    return { ...(await attachIntake(request)), detach: () => detachIntake(home, settings, target) };
  }

  const [listen] = (await attach()).changes;
  t.regex(listen, /^Set FORGEWARD_INTAKE_LISTEN=/);
  t.deepEqual((await attach()).changes, [listen]);

  const balanced = await attach({ FORGEWARD_INTAKE_URL: `http://127.0.0.1:${await reservePort()}` });
  const registered = await hookUrls();
  t.is(registered.length, 1);
  // Both replicas have this machine's name.
  const marker = join(sharedDir, 'replicas', 'elsewhere');
  writeFileSync(marker, 'another-host');
  t.regex((await attach()).warnings[0], /copy FORGEWARD_INTAKE_URL/);
  await balanced.detach();
  t.deepEqual(await hookUrls(), registered);
  rmSync(marker);
  await balanced.detach();
  t.deepEqual(await hookUrls(), []);
});

test.serial('an export is downloaded from either replica, also once the one that made it is gone', async (t) => {
  const { a, b, token } = site;
  // So that it is surely not `b` whose worker makes it.
  t.is(await b.stop(), 0);
  const ready = await runExport({ path: ORG, owner: { api: a.withToken(token) } });
  t.is(ready.status, 'ready');
  await b.start();
  await a.stop();

  const path = new URL(ready.download_url).pathname;
  const response = await fetch(b.url + path, { headers: { authorization: `Bearer ${token}` } });
  const file = join(scratchFolder(), ready.file_name);
  writeFileSync(file, Buffer.from(await response.arrayBuffer()));
  await t.notThrowsAsync(b.forgeward('export', 'verify', file, '--trust-root', b.url + TRUST_ROOT_PATH));
});
