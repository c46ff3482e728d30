import { createHash } from 'node:crypto';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ava from 'ava';
import { Op } from 'sequelize';
import { hashOfEvent } from '../../../control-plane/tenancy/audit/chain.ts';
import { writeCheckpoint } from '../../../control-plane/tenancy/audit/checkpoints.ts';
import { recordAudit } from '../../../control-plane/tenancy/audit/record.ts';
import { auditRetention } from '../../../control-plane/tenancy/audit/retention.ts';
import { verifyChain } from '../../../control-plane/tenancy/audit/verify.ts';
import { DAY_MS, later } from '../../../control-plane/platform/core/clock.ts';
import { auditChains, auditEvents, orgs } from '../../../control-plane/tenancy/tables.ts';
import { tokens } from '../../../control-plane/identity/tables.ts';
import { applyRetention } from '../../../control-plane/tenancy/retention/service.ts';
import { openServices } from '../../../control-plane/server/open-services.ts';
import { withSites } from '../../support/site.ts';

const { onBoth, onSqlite } = await withSites(ava);

let recorded = 0;
const record = (services, orgId, action = 'thing.changed', actor = 'user:1') =>
  services.db.transaction(() => recordAudit(services, { orgId, actor, action, fields: { text: `é🙂 ${++recorded}` } }));

let lastId = 1000;

/** An organisation known to the database alone, with `count` events. */
async function chainOf(t, { services, clock }, count, settings = {}) {
  const { db } = services;
  const id = ++lastId;
  const folder = join(services.sharedDir, 'audit', String(id));
  await db.of(orgs).create({ id, slug: `chain${id}`, display_name: '', created_at: clock.now(), ...settings });
  const add = (more) =>
    db.transaction(async () => {
      for (let n = 0; n < more; n++) await record(services, id);
    });
  await add(count);
  const [events, heads] = [db.of(auditEvents), db.of(auditChains)];
  const at = (sequence) => ({ chain_id: id, sequence });
  const erase = () => Promise.all([events.delete({ chain_id: id }), heads.delete({ id })]);
  t.teardown(async () => {
    await erase();
    rmSync(folder, { recursive: true, force: true });
  });
  return {
    ...{ id, folder, events, heads, at, add, erase },
    verify: () => verifyChain(services, id),
    flaws: async () => (await verifyChain(services, id)).problems.map(({ kind, sequence }) => `${kind} ${sequence}`),
    /** Also moves the head back, as someone careful would. */
    async cutAfter(sequence) {
      await events.delete(at({ [Op.gt]: sequence }));
      await heads.update({ id }, { sequence, hash: (await events.find(at(sequence))).hash });
    },
  };
}

onBoth("lists an organisation's own events, filtered and paged, to its owners", async (t, site) => {
  const { services, clock } = site;
  const [org, other] = [await site.createOrg(), await site.createOrg()];
  await record(services, org.id, 'a_b.one');
  clock.advance(1000);
  const middle = clock.now().toISOString();
  await record(services, org.id, 'a_b.two', 'user:2');
  await record(services, org.id, 'axb.three');
  await record(services, other.id, 'a_b.other');
  await record(services, null, 'a_b.operator');
  const get = async (query) => (await org.owner.api('GET', `${org.path}/audit?${query}`)).body;
  const actions = async (query) => (await get(query)).events.map(({ action }) => action);

  t.deepEqual(await actions('action=a_b.*'), ['a_b.two', 'a_b.one']);
  t.deepEqual(await actions('action=a_b.one'), ['a_b.one']);
  t.deepEqual(await actions('actor=user:2'), ['a_b.two']);
  t.deepEqual(await actions(`since=${middle}`), ['axb.three', 'a_b.two']);
  t.deepEqual(await actions(`action=a*&until=${middle}`), ['a_b.one']);
  const page = await get('action=a*&limit=2');
  await record(services, org.id, 'a_b.meanwhile');
  t.deepEqual(await actions(`action=a*&cursor=${page.next}`), ['a_b.one']);
  t.like(await get('since=yesterday'), { status: 400, errors: [{ field: 'since' }] });
  t.like(await get('actor=%00'), { status: 400 });

  const { previous_hash, sequence, action, actor, fields_json, created_at, hash } = page.events[0];
  const hashed = JSON.stringify([previous_hash, org.id, sequence, action, actor, fields_json, created_at]);
  t.is(createHash('sha256').update(hashed).digest('hex'), hash);

  t.like((await org.owner.api('GET', `${org.path}/audit/verify`)).body, { ok: true, org: org.slug, problems: [] });
  t.is((await (await org.addMember()).api('GET', `${org.path}/audit`)).status, 403);
  const operator = await site.asOperator();
  const own = (await operator('GET', '/operator/audit?action=a_b.*')).body.events;
  t.deepEqual(
    own.map((event) => event.action),
    ['a_b.operator'],
  );
  t.true((await operator('GET', '/operator/audit/verify')).body.ok);
});

onBoth('stays whole under concurrent writers in two replicas, with the last event checkpointed', async (t, site) => {
  const chain = await chainOf(t, site, 0);
  const { settings, clock, log } = site.services;
  const replica = await openServices(site.home, settings, { clock, log });
  t.teardown(() => replica.db.close());
  const writers = Array.from({ length: 8 }, async (_, writer) => {
    for (let n = 0; n < 6; n++) await record(writer % 2 ? replica : site.services, chain.id, 'a.b', 'half \ud83d');
    return chain.flaws();
  });
  t.deepEqual((await Promise.all(writers)).flat(), []);
  t.like(await chain.verify(), { ok: true, events: 48 });
  t.deepEqual(readdirSync(chain.folder), ['end-48.json']);
});

const TAMPERING = {
  'an edited row': [({ events, at }) => events.update(at(3), { actor: 'user:9' }), ['edited 3']],
  'a removed row': [({ events, at }) => events.delete(at(3)), ['removed 3']],
  'a removed first row': [({ events, at }) => events.delete(at(1)), ['removed 1']],
  'exchanged rows': [
    async ({ events, at }) => {
      for (const [from, to] of [
        [2, 99],
        [3, 2],
        [99, 3],
      ])
        await events.update(at(from), { sequence: to });
    },
    ['edited 2', 'edited 3', 'replaced 4'],
  ],
  'a row moved in the list': [
    async ({ events, at, id }) => {
      const row = await events.find(at(3));
      await events.delete(at(3));
      await events.create({ ...row, id: -id });
    },
    ['reordered 3'],
  ],
  'a chain rewritten with fresh hashes': [
    async ({ events, heads, at, id }) => {
      let { hash } = await events.find(at(3));
      for (const sequence of [4, 5]) {
        const row = { ...(await events.find(at(sequence))), actor: 'user:9', previous_hash: hash };
        hash = hashOfEvent(row);
        await events.update(at(sequence), { ...row, hash });
      }
      await heads.update({ id }, { hash });
    },
    ['forged 4', 'forged 5', 'replaced 5'],
  ],
  'an added row': [
    async ({ events, heads, at, id }) => {
      const last = await events.find(at(5));
      const row = { ...last, id: undefined, sequence: 6, previous_hash: last.hash };
      await events.create({ ...row, hash: hashOfEvent(row) });
      await heads.update({ id }, { sequence: 6, hash: hashOfEvent(row) });
    },
    ['forged 6'],
  ],
  'a cut of the last event': [({ cutAfter }) => cutAfter(4), ['cut 5']],
  'a cut that the service has written over': [({ cutAfter, add }) => cutAfter(3).then(() => add(4)), ['replaced 5']],
  'a removed head': [({ heads, id }) => heads.delete({ id }), ['head null']],
  'a removed chain': [({ erase }) => erase(), ['cut 1']],
  'a removed chain that has grown again': [({ erase, add }) => erase().then(() => add(7)), ['replaced 5']],
  'a damaged checkpoint': [({ folder }) => writeFileSync(join(folder, 'end-5.json'), '{'), ['checkpoint null']],
};

for (const [title, [tamper, flaws]] of Object.entries(TAMPERING)) {
  onBoth(`detects ${title}, also after retention`, async (t, site) => {
    const chain = await chainOf(t, site, 5);
    t.deepEqual(await chain.flaws(), []);
    await tamper(chain);
    t.deepEqual(await chain.flaws(), flaws);
    const now = later(site.clock.now(), 91 * DAY_MS);
    const { db } = site.services;
    await db.transaction(() => auditRetention.deleteBatch(site.services, chain.id, now)).catch(() => {});
    t.false((await chain.verify()).ok);
  });
}

onSqlite('a chain without a checkpoint does not pass', async (t, site) => {
  const chain = await chainOf(t, site, 2);
  rmSync(chain.folder, { recursive: true });
  t.deepEqual(await chain.flaws(), ['checkpoint null']);
});

onSqlite('a slow replica cannot move a checkpoint back', async (t, site) => {
  const chain = await chainOf(t, site, 5);
  await writeCheckpoint(site.services, chain.id, 'end', await chain.events.find(chain.at(4)));
  await chain.cutAfter(4);
  t.deepEqual(await chain.flaws(), ['cut 5']);
});

onSqlite('"audit verify" exits 1 and names the chain that has vanished', async (t, site) => {
  const chain = await chainOf(t, site, 3);
  t.like(await site.forgeward('audit', 'verify', '--org', `Chain${chain.id}`), {
    code: 0,
    stdout: `ok      chain${chain.id} (chain ${chain.id}): 3 events\n`,
  });
  await chain.erase();
  const { code, stdout } = await site.forgeward('audit', 'verify');
  t.is(code, 1);
  t.regex(stdout, new RegExp(`FAILED  chain${chain.id} .*\\n +events 1 to 3 are missing from the end`));
});

onBoth('retention follows each period and hold, and the chains still verify', async (t, site) => {
  const { clock, services } = site;
  const usual = await chainOf(t, site, 520);
  const longer = await chainOf(t, site, 2, { retention_days: 180 });
  const held = await chainOf(t, site, 2, { legal_hold: true, deleted_at: clock.now() });
  const deleted = await chainOf(t, site, 2, { deleted_at: clock.now() });
  for (const org of [usual, held]) await site.asOrg(org, ['*'], 1);
  await site.asOrg(longer, ['*'], 89);
  const chains = [usual, longer, held, deleted];
  const remaining = () =>
    Promise.all(chains.map(async ({ verify }) => verify().then(({ ok, events }) => ok && events)));

  clock.advance(90 * DAY_MS);
  await usual.add(1);
  await site.runCronJob('retention');
  t.deepEqual(await remaining(), [521, 2, 2, 2]);
  clock.advance(1);
  const [, whileDeleting] = await Promise.all([site.runCronJob('retention'), usual.flaws()]);
  t.deepEqual(whileDeleting, []);
  t.deepEqual(await remaining(), [1, 2, 2, 0]);
  t.deepEqual(await Promise.all(chains.map(({ id }) => services.db.of(tokens).count({ org_id: id }))), [0, 1, 1, 0]);

  await deleted.add(1);
  t.like(await deleted.verify(), { ok: true, events: 1, expired: 2, last_sequence: 3 });
  await usual.events.delete(usual.at(521));
  t.deepEqual(await usual.flaws(), ['cut 521']);
});

onBoth('retention leaves a backdated event in place, says so, and goes on with other chains', async (t, site) => {
  const backdated = await chainOf(t, site, 0);
  const old = await chainOf(t, site, 2);
  site.clock.advance(91 * DAY_MS);
  await backdated.add(2);
  await backdated.events.update(backdated.at(1), { created_at: new Date(0) });
  await t.throwsAsync(site.runCronJob('retention'), {
    message: new RegExp(`chain ${backdated.id} is broken: event 1`),
  });
  t.deepEqual(await backdated.flaws(), ['edited 1']);
  t.like(await old.verify(), { ok: true, events: 0 });
});

onBoth('a hold placed during a run stops the next batch', async (t, site) => {
  const { id } = await chainOf(t, site, 0);
  const rule = {
    name: 'endless',
    isByOrg: true,
    deleteBatch: async ({ db }, orgId) => (orgId === id ? db.of(orgs).update({ id }, { legal_hold: true }) : 0),
  };
  t.deepEqual(await applyRetention(site.services, [rule], new AbortController().signal), { endless: 1 });
});

onSqlite('a checkpoint does not get ahead of what is on the disk', async (t, site) => {
  const { folder, add } = await chainOf(t, site, 1);
  site.services.db.flush = () => Promise.reject(new Error('no disk'));
  await add(1);
  delete site.services.db.flush;
  t.deepEqual(readdirSync(folder), ['end-1.json']);
  await add(1);
  t.deepEqual(readdirSync(folder), ['end-3.json']);
});
