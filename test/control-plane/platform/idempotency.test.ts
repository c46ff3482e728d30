import ava from 'ava';
import { DAY_MS, MINUTE_MS } from '../../../control-plane/platform/core/clock.ts';
import { unavailable } from '../../../control-plane/platform/http/problems.ts';
import { keyedRequests } from '../../../control-plane/platform/tables.ts';
import { withSites } from '../../support/site.ts';
import { sarif, shopOn } from '../code-security/findings/support.ts';

const { onBoth, onSqlite } = await withSites(ava);
const keyed = (key) => ({ 'idempotency-key': key });
const OVERRIDE = { kind: 'path', path_pattern: 'fixtures/**', reason: 'Samples' };

async function overridesOn(site) {
  const org = await site.createOrg();
  const path = `${org.path}/push-protection/overrides`;
  const add = (key, body = OVERRIDE, api = org.owner.api) => api('POST', path, body, keyed(key));
  return { org, add, count: async () => (await org.owner.api('GET', path)).body.overrides.length };
}

onBoth('repeats of a request, at once or later, make one object and get one answer', async (t, site) => {
  const { org, add, count } = await overridesOn(site);
  const answers = [...(await Promise.all([1, 2, 3, 4].map(() => add('a')))), await add('a')];
  for (const { status, body } of answers) t.deepEqual([status, body], [201, answers[0].body]);
  t.is(answers.filter(({ headers }) => headers.has('idempotent-replayed')).length, 4);
  t.is(await count(), 1);

  t.is((await add('a', { ...OVERRIDE, reason: 'Other' })).status, 422);
  t.is((await add('b', { ...OVERRIDE, repo: 'none' })).status, 400);
  t.is((await add('b')).status, 201);
  t.is((await add('a', OVERRIDE, await site.asUser(org.owner))).status, 201);
  t.is(await count(), 3);
  site.clock.advance(DAY_MS + 1);
  t.like(await site.runCronJob('retention'), { keyed_requests: 3 });
});

onBoth('a failure after the commit does not free the key', async (t, site) => {
  const { add, count } = await overridesOn(site);
  const { db } = site.services;
  const afterCommit = db.afterCommit.bind(db);
  await count();
  db.afterCommit = () => afterCommit(() => Promise.reject(unavailable('The disk is full.')));
  const first = await add('a');
  db.afterCommit = afterCommit;
  site.clock.advance(2 * MINUTE_MS);
  t.deepEqual([first.status, (await add('a')).status, await count()], [503, 409, 1]);
});

onSqlite('a minted token is given again, and is not stored', async (t, site) => {
  const { api } = await site.createUser();
  const mint = () => api('POST', '/auth/tokens', { name: 'ci', scopes: ['orgs:read'] }, keyed('a'));
  const { token } = (await mint()).body;
  t.is((await mint()).body.token, token);
  const stored = await site.services.db.of(keyedRequests).findAll({});
  t.false(stored.some(({ sealed_answer }) => Buffer.from(sealed_answer ?? '', 'base64url').includes(token)));
});

onSqlite('a streamed body is compared too, and a misspelt filter is named', async (t, site) => {
  const { api, base, tip } = await shopOn(site);
  const submit = (line) =>
    api('POST', `${base('sast')}/scans?repo=shop&ref=main&commit=${tip}`, sarif([['a', line]]), keyed('a'));
  t.deepEqual((await submit(1)).body, (await submit(1)).body);
  t.is((await submit(2)).status, 422);
  t.like(await api('GET', `${base('sast')}/findings?repository=shop`), {
    status: 400,
    body: { errors: [{ field: 'repository' }] },
  });
});
