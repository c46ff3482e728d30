import { cpSync, existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import ava from 'ava';
import { accessRecorder } from '../../../../control-plane/registry/access-log/recorder.ts';
import { accessEventsOf } from '../../../../control-plane/registry/access-log/service.ts';
import { DAY_MS, later } from '../../../../control-plane/platform/core/clock.ts';
import { orgs } from '../../../../control-plane/tenancy/tables.ts';
import { accessEvents } from '../../../../control-plane/registry/tables.ts';
import { accessLogOf, registryCall } from '../../../support/registry.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { startSite, withSites } from '../../../support/site.ts';
import { ALLOWING_LOOPBACK, orgWithEndpoint } from '../../events/siem-support.ts';
import { numbered, record } from './events.ts';

const { test, onBoth, onSqlite, gitea, mysql } = await withSites(ava, ALLOWING_LOOPBACK);
const numbersOf = (events) => events.map(({ http }) => http.bytes);
const range = (count) => [...Array(count).keys()];
const ALICE = { type: 'user', id: 77, login: 'Alice' };

onBoth('each filter narrows the log', async (t, site) => {
  const org = await site.createOrg();
  const at = (ms) => later(site.clock.now(), ms);
  const events = [
    { path: 'pypi/files/my_tool/1.0/a.whl', actor: ALICE },
    { path: 'npm/my_tool/-/2.0.0-RC/a.tgz', clientAddress: '2001:db8:0::1' },
    { path: 'npm/my-tool', decision: 'blocked', reason: 'malware' },
    { path: 'npm/my-tool/-rev/1', method: 'DELETE', actor: ALICE },
  ];
  record(site, org, ...events.map((event, bytes) => ({ ...event, bytes, occurredAt: at(bytes) })));
  const cases = [
    [{ origin: 'registry' }, [0, 1, 2, 3]],
    [{ origin: 'proxy' }, []],
    [{ since: at(1).toISOString(), until: at(3).toISOString() }, [1, 2]],
    [{ action: 'download' }, [0, 1]],
    [{ action: 'delete' }, [3]],
    [{ decision: 'blocked' }, [2]],
    [{ type: 'npm', decision: 'allowed' }, [1, 3]],
    [{ name: 'My_Tool' }, [0, 1]],
    [{ name: 'my-tool' }, [0, 2, 3]],
    [{ name: 'my_tool', version: '1.0' }, [0]],
    [{ version: '2.0.0-RC' }, [1]],
    [{ actor: 'alice' }, [0, 3]],
    [{ actor: 'anonymous' }, [1, 2]],
    [{ ip: '2001:DB8:0:0::1' }, [1]],
  ];
  for (const [filters, found] of cases)
    t.deepEqual(numbersOf(await accessLogOf(org, filters)), found, JSON.stringify(filters));
});

onSqlite('a bad parameter is a 400 that names it', async (t, site) => {
  const org = await site.createOrg();
  for (const [field, value] of Object.entries({ cursor: 'x', since: 'monday', until: '1', limit: 501, ip: 'here' })) {
    const { status, body } = await org.owner.api('GET', `${org.path}/access-log?${field}=${value}`);
    t.deepEqual([status, body.errors[0].field], [400, field]);
  }
});

onBoth('pages neither repeat nor skip while events arrive, and the export has them all', async (t, site) => {
  const org = await site.createOrg();
  record(site, org, ...numbered(1100));
  const pages = [];
  for (let query = ''; query !== undefined; ) {
    const { events, next } = (await org.owner.api('GET', `${org.path}/access-log${query}`)).body;
    pages.push(numbersOf(events));
    query = next === null ? undefined : `?cursor=${next}`;
    record(site, org, { bytes: 1099 + pages.length });
    await accessRecorder(site.services).catchUp();
  }
  t.deepEqual(
    pages.map(({ length }) => length),
    [500, 500, 100],
  );
  t.deepEqual(pages.flat().toReversed(), range(1100));

  const exported = [];
  for await (const event of accessEventsOf(site.services, org.id)) exported.push(event);
  t.deepEqual(numbersOf(exported), range(1103));
});

onSqlite("the operator's view has pseudonyms that hold within an organisation", async (t, site) => {
  const operator = await site.asOperator();
  const views = [];
  for (const org of [await site.createOrg(), await site.createOrg()]) {
    record(site, org, { actor: ALICE }, { actor: ALICE });
    views.push((await operator('GET', `/operator/access-log?org=${org.slug}`)).body.events);
  }
  const [[first, second], [elsewhere]] = views;
  t.notRegex(JSON.stringify(views), /alice|192\.0\.2|"id":77/i);
  t.deepEqual(first, second);
  t.not(first.actor.login, elsewhere.actor.login);
  t.not(first.client_ip, elsewhere.client_ip);
});

onBoth('retention deletes old events, except under a legal hold', async (t, site) => {
  const [usual, held] = [await site.createOrg(), await site.createOrg()];
  const aged = (days) => ({ bytes: days, occurredAt: later(site.clock.now(), -days * DAY_MS) });
  for (const org of [usual, held]) record(site, org, aged(91), aged(89));
  await accessRecorder(site.services).catchUp();
  await site.services.db.of(orgs).update({ id: held.id }, { legal_hold: true });
  await site.runCronJob('retention');
  t.deepEqual(numbersOf(await accessLogOf(usual)), [89]);
  t.deepEqual(numbersOf(await accessLogOf(held)), [91, 89]);
});

onBoth('a SIEM endpoint gets the access events that it asks for', async (t, site) => {
  const settings = { include_access_log: true, action_prefixes: ['registry.access.upload'] };
  const { org, receiver, after } = await orgWithEndpoint(t, site, settings);
  const silent = await orgWithEndpoint(t, site, { action_prefixes: ['registry.'] });
  for (const each of [org, silent.org]) record(site, each, { method: 'PUT', actor: ALICE }, {});
  const [upload] = await accessLogOf(org);
  await after();
  t.is(receiver.accepted.length, 1);
  t.like(receiver.accepted[0], { action: 'registry.access.upload', actor: 'user:Alice', hash_chain: null });
  t.deepEqual(JSON.parse(receiver.accepted[0].fields_json), upload);
  t.deepEqual(silent.receiver.accepted, []);
});

test.serial('events are stored unasked, and a clean stop loses none', async (t) => {
  const site = await startSite(await gitea());
  const org = await site.createOrg();
  const download = () => registryCall(site, org.owner, 'GET', `/api/packages/${org.slug}/generic/a/1/b`);
  await download();
  while ((await site.services.db.of(accessEvents).count({})) === 0) await sleep(50);
  await Promise.all(range(20).map(download));
  await site.stop();

  const again = await startSite(site.gitea, { home: site.home });
  t.teardown(() => again.stop());
  t.is(await again.services.db.of(accessEvents).count({ actor_id: org.owner.id }), 21);
});

test.serial('without a database traffic goes on, and events wait on disk up to the bound', async (t) => {
  const server = await mysql();
  const env = { FORGEWARD_DATABASE_URL: await server.createDatabase(), FORGEWARD_ACCESS_SPOOL_MB: '1' };
  const site = await startSite(await gitea(), { env });
  const org = await site.createOrg();
  const spool = join(site.home, 'access-spool');
  await server.stop();

  const path = `/api/packages/${org.slug}/generic/during/1/file`;
  t.is((await registryCall(site, org.owner, 'PUT', path, 'x')).status, 201);
  t.is((await registryCall(site, org.owner, 'GET', path)).text, 'x');
  await accessRecorder(site.services).catchUp();
  record(site, org, ...numbered(4000));
  await site.stop();
  t.true(readdirSync(spool).reduce((sum, file) => sum + statSync(join(spool, file)).size, 0) < 1_001_000);
  const copy = scratchFolder();
  cpSync(spool, copy, { recursive: true });
  await server.start();

  // The second start finds the same files, as after a crash between a commit and the removal of its file.
  for (const name of ['0-first', '0-second']) {
    cpSync(copy, spool, { recursive: true });
    writeFileSync(join(spool, `${name}.json`), '{"version"');
    const again = await startSite(site.gitea, { env, home: site.home });
    while (readdirSync(spool).some((file) => file.endsWith('.json'))) await accessRecorder(again.services).catchUp();
    const api = again.withToken(org.owner.api.token);
    const { events } = (await api('GET', `${org.path}/audit?action=access_log.events_dropped`)).body;
    const dropped = events.reduce((sum, { fields_json }) => sum + JSON.parse(fields_json).count, 0);
    const stored = again.services.db.of(accessEvents);
    t.true(dropped > 0 && existsSync(join(spool, `${name}.damaged`)));
    t.is((await stored.count({})) + dropped, 4002);
    t.is(await stored.count({ name: 'during', actor_id: org.owner.id }), 2);
    await again.stop();
  }
});

test.serial('a request that finds the forge down is recorded too', async (t) => {
  const site = await startSite(await gitea());
  t.teardown(() => site.stop());
  const org = await site.createOrg();
  await accessLogOf(org);
  await site.gitea.stop();
  t.is((await registryCall(site, org.owner, 'GET', `/api/packages/${org.slug}/generic/a/1/b`)).status, 503);
  await accessRecorder(site.services).catchUp();
  t.like(await site.services.db.of(accessEvents).find({ org_id: org.id }), { status: 503, actor_type: 'anonymous' });
});
