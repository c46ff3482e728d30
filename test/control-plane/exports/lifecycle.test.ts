import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import ava from 'ava';
import { zipSync } from 'fflate';
import { DAY_MS, MINUTE_MS } from '../../../control-plane/platform/core/clock.ts';
import { TRUST_ROOT_PATH } from '../../../control-plane/exports/format.ts';
import { eventually } from '../../support/intake.ts';
import { digestOf, folderWith, registryCall } from '../../support/registry.ts';
import { mustRun } from '../../support/run.ts';
import { startServe } from '../../support/serve.ts';
import { startSite, testClock, withSites } from '../../support/site.ts';
import { fetchArchive, finished, runExport, save } from './support.ts';

const { test, gitea, onBoth, onSqlite } = await withSites(ava);

const stored = (site) => readdirSync(join(site.services.sharedDir, 'exports'));
const auditOf = async (org) =>
  (await org.owner.api('GET', `${org.path}/audit?action=export.*`)).body.events.toReversed();

/** A site that reaches Gitea through a relay. `relay.before(request, response)` may answer instead, and gives true then. */
async function siteBehindRelay(t) {
  const forge = await gitea();
  const relay = {};
  const pass = async (incoming, response) => {
    if (await relay.before?.(incoming, response)) return;
    const { method, headers } = incoming;
    const onward = request(forge.url + incoming.url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on('error', () => response.destroy()));
  };
  const server = createServer((incoming, response) => void pass(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  const site = await startSite(forge, { env: { FORGEWARD_FORGE_URL: `http://127.0.0.1:${server.address().port}` } });
  const org = await site.createOrg();
  await org.owner.forge.call('POST', `/orgs/${org.slug}/repos`, { name: 'app', auto_init: true });
  return { site, org, relay };
}

onBoth('one export runs at a time, and its download resumes, is audited and expires', async (t, site) => {
  const org = await site.createOrg();
  const { api } = org.owner;
  const all = `${org.path}/exports`;
  const starts = await Promise.all([1, 2, 3].map(() => api('POST', all)));
  t.deepEqual(
    starts.map(({ status }) => status).toSorted((a, b) => a - b),
    [202, 409, 409],
  );
  const ready = await finished(org, starts.find(({ status }) => status === 202).body.id);
  t.deepEqual((await api('GET', all)).body, { exports: [ready], next: null });
  t.is(Date.parse(ready.expires_at) - Date.parse(ready.finished_at), 7 * DAY_MS);

  const head = await fetchArchive(org, ready, {}, 'HEAD');
  t.is(head.headers.get('content-disposition'), `attachment; filename="${ready.file_name}"`);
  const parts = [];
  for (const range of ['bytes=0-99', 'bytes=100-']) {
    const response = await fetchArchive(org, ready, { range, 'if-range': head.headers.get('etag') });
    t.is(response.status, 206);
    parts.push(Buffer.from(await response.arrayBuffer()));
  }
  t.is(digestOf(Buffer.concat(parts)), `sha256:${ready.sha256}`);
  const download = (headers) => api('GET', `${all}/${ready.id}/download`, undefined, headers);
  t.is((await download({ range: 'bytes=100-', 'if-range': '"other"' })).status, 200);
  t.is((await download({ range: `bytes=${ready.size}-` })).status, 416);
  t.deepEqual(
    (await auditOf(org)).map(({ action }) => action),
    ['export.started', 'export.completed', ...Array(3).fill('export.downloaded')],
  );

  t.deepEqual(await site.runCronJob('export-expiry'), { removed: 0 });
  site.clock.advance(7 * DAY_MS);
  t.like((await api('GET', `${all}/${ready.id}`)).body, { status: 'expired', download_url: null });
  t.regex((await download()).body.detail, /expired/);
  await site.runCronJob('export-expiry');
  t.deepEqual(stored(site), []);

  site.clock.advance(84 * DAY_MS);
  const later = await runExport(org);
  t.deepEqual(
    (await save(site, org, later)).rows('audit.ndjson').map(({ action }) => action),
    ['export.started'],
  );
  t.is((await api('DELETE', `${all}/${later.id}`)).status, 204);
  t.deepEqual(stored(site), []);
  t.is((await api('POST', all, { package_types: ['npm'] })).body.errors[0].field, 'package_types');
});

onSqlite('after a rotation old exports still verify, and new ones need the new trust root', async (t, site) => {
  const org = await site.createOrg();
  const older = await runExport(org);
  const before = await save(site, org, older);
  t.regex((await site.forgeward('export', 'rotate-key')).stdout, new RegExp(`${older.keyid} is retired`));
  const { body: rotation } = await (await site.asOperator())('POST', '/operator/builder-key/rotate');
  const newer = await runExport(org);
  const after = await save(site, org, newer);
  const { keys } = (await site.anonymous('GET', `/${TRUST_ROOT_PATH}`)).body;
  t.deepEqual(
    keys.map(({ keyid }) => keyid),
    [newer.keyid, rotation.retired_keyid, older.keyid],
  );
  t.notRegex(readFileSync(join(site.services.keyring.folder, 'builder', '1.json'), 'utf8'), /private/i);

  const verify = async (file, root) => (await site.forgeward('export', 'verify', file, '--trust-root', root)).code;
  t.is(await verify(before.file, site.url + TRUST_ROOT_PATH), 0);
  t.is(await verify(after.file, after.trustRoot), 0);
  t.is(await verify(after.file, before.trustRoot), 1);
});

onSqlite(
  'the package archive takes Cargo, Go, Helm and NuGet, and names a type that it cannot fetch',
  async (t, site) => {
    const org = await site.createOrg();
    const upload = async (method, path, body) => {
      const { status, text } = await registryCall(site, org.owner, method, `/api/packages/${org.slug}/${path}`, body);
      t.true(status < 300, `${path}: ${text}`);
    };
    const zipOf = (name, text) => zipSync({ [name]: Buffer.from(text) });
    const sized = (text) => Buffer.concat([Buffer.from([text.length, 0, 0, 0]), Buffer.from(text)]);
    const chart = folderWith({ 'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n' });
    await mustRun('tar', ['-czf', 'web.tgz', 'web'], { cwd: chart });
    const nuspec = '<id>My.Lib</id><version>1.0.0</version><authors>A</authors><description>D</description>';
    await upload(
      'PUT',
      'cargo/api/v1/crates/new',
      Buffer.concat(['{"name":"fast","vers":"1.0.0"}', 'crate'].map(sized)),
    );
    await upload('PUT', 'go/upload', zipOf('example.com/team/mod@v1.0.0/go.mod', 'module example.com/team/mod'));
    await upload('POST', 'helm/api/charts', readFileSync(join(chart, 'web.tgz')));
    await upload('PUT', 'nuget', zipOf('My.Lib.nuspec', `<package><metadata>${nuspec}</metadata></package>`));
    const { rows } = await save(site, org, await runExport(org, { kind: 'packages' }));
    const types = new Set(rows('metadata/packages-files.ndjson').map(({ type }) => type));
    t.is([...types].toSorted((a, b) => a.localeCompare(b)).join(), 'cargo,go,helm,nuget');

    await upload('PUT', 'composer?version=1.0.0', zipOf('composer.json', '{"name":"acme/lib"}'));
    t.regex((await runExport(org, { kind: 'packages' })).error, /^composer package acme.lib.*package_types/);
  },
);

test.serial('an error of the forge fails the export with its reason, and leaves no file', async (t) => {
  const { site, org, relay } = await siteBehindRelay(t);
  t.teardown(() => site.stop());
  const rename = () => org.owner.forge.call('PATCH', `/repos/${org.slug}/app`, { name: 'moved' }).then(() => false);
  for (const [path, act, reason] of [
    ['/milestones', (response) => response.writeHead(500).end(), /^repository app: the forge answered 500 to GET/],
    ['/git-upload-pack', (response) => response.writeHead(502).end(), /^repository app: git failed: .*502/],
    ['/info/refs', (response) => response.destroy(), /^repository app: git failed: [a-z ]+$/],
    ['/packages/', (response) => response.destroy(), /^the forge did not answer$/],
    ['/wiki/pages', rename, /renamed, moved or deleted/],
  ]) {
    relay.before = ({ url }, response) => url.includes(path) && act(response);
    const failed = await runExport(org);
    t.like(failed, { status: 'failed', download_url: null });
    t.regex(failed.error, reason);
    t.is((await org.owner.api('GET', `${org.path}/exports/${failed.id}/download`)).status, 409);
    t.deepEqual(stored(site), []);
  }
  t.is((await auditOf(org)).at(-1).action, 'export.failed');
});

test.serial('a record deleted between two pages costs no other', async (t) => {
  const { site, org, relay } = await siteBehindRelay(t);
  t.teardown(() => site.stop());
  const labels = `/repos/${org.slug}/app/labels`;
  const ids = [];
  while (ids.length < 52) {
    ids.push((await org.owner.forge.call('POST', labels, { name: `l${100 + ids.length}`, color: '#000000' })).id);
  }
  relay.before = async ({ url }) => {
    if (!url.includes('/app/labels?page=2')) return;
    relay.before = undefined;
    await org.owner.forge.call('DELETE', `${labels}/${ids[0]}`);
  };
  const { rows } = await save(site, org, await runExport(org));
  const exported = rows('metadata/app/labels.ndjson').map(({ id }) => id);
  t.deepEqual(
    exported.toSorted((a, b) => a - b),
    ids,
  );
});

test.serial('an export shows its progress, and survives a stop and a crash', async (t) => {
  const { site, org, relay } = await siteBehindRelay(t);
  let stalls = 0;
  relay.before = ({ url }) => url.endsWith('/git-upload-pack') && ++stalls;
  const { id } = (await org.owner.api('POST', `${org.path}/exports`)).body;
  await eventually(() => stalls === 1);
  t.like((await org.owner.api('GET', `${org.path}/exports/${id}`)).body, {
    status: 'running',
    progress: { stage: 'repositories', done: 0, total: 1 },
  });
  await site.stop();
  t.deepEqual(stored(site), []);

  const doomed = await startServe(t, site.home, { ...site.env, FORGEWARD_CRON: 'off' });
  await eventually(() => stalls === 2);
  await doomed.stop('SIGKILL');
  relay.before = undefined;
  const clock = testClock(new Date(Date.now() + 2 * MINUTE_MS));
  const again = await startSite(site.gitea, { env: site.env, home: site.home, clock });
  t.teardown(() => again.stop());
  const { file, trustRoot } = await save(again, org, await finished(org, id));
  t.is((await again.forgeward('export', 'verify', file, '--trust-root', trustRoot)).code, 0);
  t.is(stored(site).length, 1);
});

test.serial('a disk that takes no more fails the export, and leaves no file', async (t) => {
  const site = await startSite(await gitea());
  const org = await site.createOrg();
  for (const name of ['a', 'b']) {
    await registryCall(site, org.owner, 'PUT', `/api/packages/${org.slug}/generic/big/1/${name}.zip`, randomBytes(5e6));
  }
  await site.stop();
  const { pid } = await startServe(t, site.home, { ...site.env, FORGEWARD_CRON: 'off' });
  await mustRun('prlimit', [`--pid=${pid}`, '--fsize=8000000']);
  const failed = await runExport(org, { kind: 'packages' });
  t.is(failed.status, 'failed');
  t.regex(failed.error, /disk/);
  t.deepEqual(stored(site), []);
});
