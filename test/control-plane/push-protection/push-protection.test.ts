import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import ava from 'ava';
import { DAY_MS, later } from '../../../control-plane/platform/core/clock.ts';
import { pushEvents } from '../../../control-plane/push-protection/tables.ts';
import { drainSpool } from '../../../control-plane/push-protection/policy/drain.ts';
import { publishSnapshot } from '../../../control-plane/push-protection/policy/snapshot.ts';
import { randomCredential } from '../../../control-plane/identity/tokens/store.ts';
import { retention } from '../../../cron/jobs/retention.ts';
import { preparePolicy } from '../../../hooks/install/deploy.ts';
import { hookPaths } from '../../../hooks/home.ts';
import { readSnapshot } from '../../../hooks/policy/read.ts';
import { appendEvents } from '../../../hooks/spool/append.ts';
import { workingCopy } from '../../support/gitea.ts';
import { reservePort } from '../../support/ports.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { startSite, withSites } from '../../support/site.ts';
import {
  actionsOf,
  allowsFixtures,
  chainOf,
  orgWithRepository,
  PATH_OVERRIDE,
  pushEvent,
  runReconcile,
  writeToSpool,
} from './push-support.ts';

const { test, gitea, mysql, onBoth, onSqlite } = await withSites(ava);

const spool = ({ home }, ...events) => appendEvents(hookPaths(home).spool, events, 1000);
const idsIn = ({ body }) => body.events.map(({ id }) => id);

async function startOwnSite(t, options) {
  const site = await startSite(await gitea(), options);
  let stopped;
  const stop = () => (stopped ??= site.stop());
  t.teardown(stop);
  return { ...site, stop };
}

test.serial('a push is rejected, allowed by an override, and rejected once that expires', async (t) => {
  const forge = await gitea();
  await forge.protect();
  // The hook reads the real clock.
  const site = await startOwnSite(t, { home: forge.home, clock: { now: () => new Date() } });
  const { slug, path, owner } = await site.createOrg();
  await owner.forge.call('POST', `${path}/repos`, { name: 'app' });
  const copy = await workingCopy(forge.cloneUrl(`${slug}/app`, { user: owner.login, token: owner.forgeToken }));
  const secrets = [randomCredential('ffp_'), randomCredential('ffp_')];
  await copy.commit({ 'fixtures/first.env': `TOKEN=${secrets[0]}\n` });

  const startedAt = Date.now();
  t.regex((await copy.push()).output, /fixtures\/first\.env:1[^]*pre-receive hook declined/);
  const expires_at = later(new Date(), 3000 + 5 * (Date.now() - startedAt));
  const made = await owner.api('POST', `${path}/push-protection/overrides`, { ...PATH_OVERRIDE, expires_at });
  t.is(made.status, 201);
  t.is((await copy.push()).code, 0);

  await copy.commit({ 'fixtures/second.env': `TOKEN=${secrets[1]}\n` });
  await sleep(expires_at - Date.now() + 10);
  t.regex((await copy.push()).output, /fixtures\/second\.env:1[^]*pre-receive hook declined/);

  const audit = (await owner.api('GET', `${path}/audit`)).body.events;
  t.deepEqual(audit.map(({ action, actor }) => `${action} ${actor}`).reverse(), [
    `push_protection.rejected ${owner.login}`,
    `push_protection.override_created ${owner.login}`,
    `push_protection.override_used ${owner.login}`,
    'push_protection.override_expired system:forgeward',
    `push_protection.rejected ${owner.login}`,
  ]);
  t.true((await owner.api('GET', `${path}/audit/verify`)).body.ok);
  const { events } = (await owner.api('GET', `${path}/push-protection/events`)).body;
  t.like(events, [
    { type: 'rejected', accepted: false, findings: [{ path: 'fixtures/second.env', line: 1 }] },
    { type: 'override_used', accepted: true, findings: [{ override_id: String(made.body.id) }] },
    { type: 'rejected', pusher: { login: owner.login }, repository: { name: 'app', path: undefined } },
  ]);
  for (const secret of secrets) t.false(JSON.stringify([audit, events, site.logLines]).includes(secret.slice(4)));

  const [{ rule, fingerprint }] = events[0].findings;
  await owner.api('POST', `${path}/push-protection/overrides`, { kind: 'match', fingerprint, reason: 'Revoked' });
  t.is((await copy.push()).code, 0);
  await copy.commit({ 'third.env': `TOKEN=${randomCredential('ffp_')}\n` });
  await owner.api('POST', `${path}/push-protection/overrides`, {
    kind: 'rule',
    rule_id: rule,
    reason: 'x',
    repo: 'app',
  });
  t.is((await copy.push()).code, 0);
});

onBoth('a change is in the snapshot when it is answered', async (t, site) => {
  const { id, slug, repo, addRepository, protection } = await orgWithRepository(site);
  const other = await addRepository('other');
  const { body: made } = await protection('POST', '/overrides', { ...PATH_OVERRIDE, repo: 'APP' });
  t.like(made, { repo: 'app', expired: false, expires_at: later(site.clock.now(), 90 * DAY_MS).toISOString() });
  t.deepEqual(
    [repo, other].map(({ id }) => allowsFixtures(site, slug, id)),
    [true, false],
  );
  t.deepEqual((await protection('GET', '/overrides')).body, { overrides: [made], next: null });

  const stranger = await orgWithRepository(site);
  t.is((await stranger.protection('DELETE', `/overrides/${made.id}`)).status, 404);
  t.is((await protection('DELETE', `/overrides/${made.id}`)).status, 204);
  t.false(allowsFixtures(site, slug, repo.id));
  t.is((await protection('DELETE', `/overrides/${made.id}`)).status, 404);

  t.deepEqual((await protection('GET', '/failure-mode')).body, { mode: 'block', is_default: true });
  for (const mode of ['allow', 'allow', 'block']) {
    t.deepEqual((await protection('PUT', '/failure-mode', { mode })).body, { mode, is_default: false });
    const entry = readSnapshot(hookPaths(site.home).snapshot).orgs.find((org) => org.id === id);
    t.like(entry, { failure_mode: mode, repo_ids: [repo.id, other.id] });
  }
  t.is((await actionsOf(site, id)).filter((action) => action.endsWith('failure_mode_updated')).length, 2);
});

onSqlite('a bad override is refused by its field, and no credential is kept', async (t, site) => {
  const org = await orgWithRepository(site);
  const secret = randomCredential('ffp_');
  for (const [field, body] of [
    ['kind', { ...PATH_OVERRIDE, kind: 'file' }],
    ['reason', { ...PATH_OVERRIDE, reason: ' ' }],
    ['path_pattern', { ...PATH_OVERRIDE, path_pattern: `keys/${secret}` }],
    ['path_pattern', { ...PATH_OVERRIDE, path_pattern: '/' }],
    ['rule_id', { kind: 'rule', rule_id: secret, reason: 'x' }],
    ['fingerprint', { kind: 'match', fingerprint: secret, reason: 'x' }],
    ['repo', { ...PATH_OVERRIDE, repo: 'missing' }],
    ['repo', { ...PATH_OVERRIDE, repo: '' }],
    ['expires_at', { ...PATH_OVERRIDE, expires_at: site.clock.now() }],
    ['expires_at', { ...PATH_OVERRIDE, expires_at: later(site.clock.now(), 366 * DAY_MS) }],
  ]) {
    const answer = await org.protection('POST', '/overrides', body);
    t.is(answer.body.errors?.[0].field, field);
    t.false(JSON.stringify(answer.body).includes(secret));
  }
  const made = await org.protection('POST', '/overrides', { ...PATH_OVERRIDE, reason: `Revoked ${secret} today` });
  t.is(made.body.reason, 'Revoked [redacted] today');
  t.like(await chainOf(site, org.id), [{ fields: { reason: made.body.reason } }]);
  t.is((await (await site.asOrg(org))('POST', `${org.path}/push-protection/overrides`, PATH_OVERRIDE)).status, 403);
});

onSqlite('a snapshot that cannot be replaced is not answered with success', async (t, site) => {
  const org = await orgWithRepository(site);
  const { snapshot } = hookPaths(site.home);
  rmSync(snapshot);
  mkdirSync(snapshot);
  t.like(await org.protection('POST', '/overrides', PATH_OVERRIDE), { status: 503 });
  rmSync(snapshot, { recursive: true });
  await publishSnapshot(site.services);
  t.true(allowsFixtures(site, org.slug, org.repo.id));
});

test.serial('replicas keep every snapshot current, and store each event once', async (t) => {
  const env = { FORGEWARD_DATABASE_URL: await (await mysql()).createDatabase(), FORGEWARD_SHARED_DIR: scratchFolder() };
  const site = await startOwnSite(t, { env });
  const [sameHost, otherHost] = [await startOwnSite(t, { env, home: site.home }), await startOwnSite(t, { env })];
  preparePolicy(otherHost.home);
  const org = await orgWithRepository(site);

  await Promise.all(
    [site, sameHost, site, sameHost, site, sameHost].map(async (replica) => {
      const api = replica.withToken(org.owner.api.token);
      const { body } = await api('POST', `${org.path}/push-protection/overrides`, PATH_OVERRIDE);
      t.true(readFileSync(hookPaths(site.home).snapshot, 'utf8').includes(`"id":"${body.id}"`));
    }),
  );
  while (!allowsFixtures(otherHost, org.slug, org.repo.id)) await sleep(50);

  spool(site, ...Array.from({ length: 60 }, () => pushEvent(org.slug, org.repo.id)));
  await Promise.all([drainSpool(site.services), drainSpool(sameHost.services)]);
  t.is(idsIn(await org.protection('GET', '/events')).length, 60);
  t.is((await actionsOf(site, org.id)).filter((action) => action === 'push_protection.failure').length, 60);
});

test.serial('what was spooled during downtime is stored once, also with the forge down', async (t) => {
  const before = await startOwnSite(t);
  const { home } = before;
  const org = await orgWithRepository(before);
  await org.protection('POST', '/overrides', PATH_OVERRIDE);
  await before.stop();
  const [known, unknown] = [pushEvent(org.slug, org.repo.id), pushEvent(org.slug, (await org.addRepository('new')).id)];
  spool(before, unknown, known);
  writeFileSync(hookPaths(home).snapshot, '{');

  const cutOff = await startOwnSite(t, {
    home,
    env: { FORGEWARD_FORGE_URL: `http://127.0.0.1:${await reservePort()}` },
  });
  t.true(allowsFixtures(cutOff, org.slug, org.repo.id));
  await drainSpool(cutOff.services);
  t.deepEqual(
    (await cutOff.services.db.of(pushEvents).findAll({})).map(({ uuid }) => uuid),
    [known.id],
  );
  await cutOff.stop();

  // As after a crash between the commit and the file's removal.
  spool(before, known);
  const after = await startOwnSite(t, { home });
  const list = (query) => after.withToken(org.owner.api.token)('GET', `${org.path}/push-protection/events${query}`);
  t.deepEqual(idsIn(await list('')), [unknown.id, known.id]);
  t.deepEqual(idsIn(await list('?repo=app&type=failure')), [known.id]);
  t.deepEqual(readdirSync(hookPaths(home).spool), []);
});

onBoth('an event goes to whoever had the repository when it was pushed', async (t, site) => {
  const [from, to] = [await orgWithRepository(site), await site.createOrg()];
  const personal = await to.owner.forge.call('POST', '/user/repos', { name: 'app' });
  await runReconcile(site.services);
  await site.gitea.api.call('POST', `/repos/${from.slug}/app/transfer`, { new_owner: to.slug });
  const [earlier, afterwards] = [pushEvent(from.slug, from.repo.id), pushEvent(to.slug, from.repo.id)];
  const nobodys = [pushEvent(to.owner.login, personal.id), pushEvent(null, null), pushEvent(from.slug, 999_999)];
  spool(site, afterwards);
  t.deepEqual(idsIn(await to.owner.api('GET', `${to.path}/push-protection/events`)), [afterwards.id]);
  spool(site, earlier, ...nobodys);
  t.deepEqual(idsIn(await from.protection('GET', '/events')), [earlier.id]);
  const operators = await (await site.asOperator())('GET', '/operator/push-protection/events?limit=3');
  t.deepEqual(idsIn(operators).sort(), nobodys.map(({ id }) => id).sort());
});

onBoth('dropped events are counted, and damaged files are set aside', async (t, site) => {
  const org = await orgWithRepository(site);
  const folder = hookPaths(site.home).spool;
  const good = pushEvent(org.slug, org.repo.id);
  appendEvents(folder, [good, good, good, good], 1);
  writeToSpool(site, 'empty.json', '');
  writeToSpool(site, 'partial.json', JSON.stringify({ ...good, repository: undefined }));
  writeToSpool(site, 'newer.json', JSON.stringify({ ...good, version: 2 }));
  symlinkSync(hookPaths(site.home).fingerprintKey, join(folder, 'link.json'));

  const operator = await site.asOperator();
  const eventsOf = async (type) => (await operator('GET', `/operator/push-protection/events?type=${type}`)).body.events;
  t.deepEqual(
    (await eventsOf('dropped')).map(({ total }) => total),
    [3],
  );
  t.is((await eventsOf('damaged')).length, 4);
  t.deepEqual(
    readdirSync(folder).map((name) => name.split('.').at(-1)),
    Array(4).fill('damaged'),
  );
  t.deepEqual(idsIn(await org.protection('GET', '/events')), [good.id]);
  t.true((await actionsOf(site, 0)).includes('push_protection.dropped'));
});

onBoth('old events are deleted, unless under legal hold', async (t, site) => {
  const [org, held] = [await orgWithRepository(site), await orgWithRepository(site)];
  await held.owner.api('PATCH', held.path, { legal_hold: true });
  for (const { slug, repo } of [org, held]) {
    const old = { ...pushEvent(slug, repo.id), occurred_at: later(site.clock.now(), -91 * DAY_MS).toISOString() };
    spool(site, old, pushEvent(slug, repo.id));
  }
  await drainSpool(site.services);
  await retention.run(site.services, { signal: new AbortController().signal });
  t.is(idsIn(await org.protection('GET', '/events')).length, 1);
  t.is(idsIn(await held.protection('GET', '/events')).length, 2);
});
