import { randomBytes, randomUUID } from 'node:crypto';
import ava from 'ava';
import { DAY_MS, later } from '../../control-plane/platform/core/clock.ts';
import { orgs } from '../../control-plane/tenancy/tables.ts';
import { federationRules } from '../../control-plane/identity/tables.ts';
import { exceptionRequests, overrides } from '../../control-plane/push-protection/tables.ts';
import { registryScans } from '../../control-plane/registry/tables.ts';
import { dataExports } from '../../control-plane/exports/tables.ts';
import { FORGE_CALLBACK_PATH } from '../../control-plane/identity/sign-in/forge.ts';
import { orgWithRepository, rejectedEvent, writeToSpool } from '../control-plane/push-protection/push-support.ts';
import { postEvent } from '../support/intake.ts';
import { registryCall } from '../support/registry.ts';
import { scratchFolder } from '../support/scratch.ts';
import { withSites } from '../support/site.ts';

const { onSqlite } = await withSites(ava, {
  // Enforcing image_malware needs the setting. Each upload here is refused before it would be asked.
  env: { FORGEWARD_CLAMD: `${scratchFolder()}/clamd.socket` },
});

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const sha256 = () => randomBytes(32).toString('hex');

onSqlite('headers, small bodies and events of the forge have their sizes', async (t, site) => {
  const statusWith = async (length) =>
    (await fetch(`${site.url}/api/healthz`, { headers: { filler: 'a'.repeat(length) } })).status;
  t.deepEqual([await statusWith(63 * 1024), await statusWith(64 * 1024)], [200, 431]);
  const form = new URLSearchParams({ scope: 'a'.repeat(16 * 1024) });
  t.like(await site.anonymous('POST', '//api/v1/oauth/token', form), {
    status: 413,
    body: { detail: 'The body may be 16384 bytes at most.' },
  });
  t.like(await site.anonymous('POST', '//api/v1/auth/token-exchange', ' '.repeat(64 * 1024 + 1)), {
    status: 413,
    body: { detail: 'The body may be 65536 bytes at most.' },
  });
  t.is(await postEvent(site.services, 'push', ' '.repeat(25 * 2 ** 20 + 1)), 413);
});

onSqlite('an address may make only so many sign-in requests', async (t, site) => {
  const isRefused = async () => {
    const { headers } = await fetch(`${site.url}${FORGE_CALLBACK_PATH}`, { method: 'HEAD', redirect: 'manual' });
    return /rate_limited/.test(headers.get('location'));
  };
  const answers = [];
  for (let attempt = 0; attempt <= 300; attempt++) answers.push(await isRefused());
  t.is(answers.indexOf(true), 300);
});

onSqlite('an organisation has only so many overrides, rules, archives and pending requests', async (t, site) => {
  const org = await orgWithRepository(site);
  const now = site.clock.now();
  const fill = (table, count, fields) => {
    const common = { org_id: org.id, created_by: 'test', created_at: now, expires_at: later(now, DAY_MS) };
    return site.services.db.of(table).createAll(times(count, () => ({ ...common, ...fields() })));
  };
  const takesOneMore = async (path, body, detail) => {
    t.is((await org.owner.api('POST', path(), body)).status, 201);
    t.like(await org.owner.api('POST', path(), body), { status: 409, body: { detail } });
  };

  const subject = { kind: 'path', path_pattern: 'fixtures/' };
  await fill(overrides, 999, () => ({ subject, reason: 'Samples' }));
  await takesOneMore(
    () => `${org.path}/push-protection/overrides`,
    { ...subject, reason: 'Samples' },
    'An organisation can have 1000 overrides in force. Delete one.',
  );

  const rule = { name: 'CI', issuer: 'runner', subject: '*', claims: {}, role: 'member', repositories: [] };
  await fill(federationRules, 999, () => rule);
  await takesOneMore(() => `${org.path}/federation-rules`, rule, 'An organisation may have 1000 rules at most.');

  const request = { repo_id: org.repo.id, repo_name: 'app', requested_by: org.owner.login, requester_id: org.owner.id };
  await fill(exceptionRequests, 19, () => ({
    ...request,
    push_id: randomUUID(),
    status: 'pending',
    reason: 'Samples',
    fingerprints: [],
    override_ids: [],
  }));
  const newRejection = () => {
    const event = rejectedEvent(org.slug, org.repo.id, org.owner);
    writeToSpool(site, `${event.id}.json`, JSON.stringify(event));
    return `/pushes/${event.push_id}/exception-requests`;
  };
  await takesOneMore(newRejection, { reason: 'Samples' }, '20 of your requests of the last day still await an owner.');

  await fill(dataExports, 10, () => ({ kind: 'data', status: 'ready' }));
  t.like(await org.owner.api('POST', `${org.path}/exports`, { kind: 'data' }), {
    status: 409,
    body: { detail: '10 archives are kept already. Delete one, or let it expire.' },
  });
});

onSqlite('an upload past a limit is refused with that limit', async (t, site) => {
  const org = await site.createOrg();
  await org.owner.api('PUT', `${org.path}/registry/policy`, {
    'registry_scan:secret': 'enforce',
    pending_refused: 'enforce',
    image_malware: 'enforce',
  });
  const refusalOf = async (...request) => {
    const { status, text } = await registryCall(site, org.owner, ...request);
    return `${status} ${text}`;
  };
  const form = new FormData();
  for (const name of times(20, String)) form.append('content', new Blob([Buffer.alloc(100_000)]), name);
  t.regex(await refusalOf('POST', `/api/packages/${org.slug}/pypi`, form), /^503 .*holds more than 16 files/);

  const manifest = `/v2/${org.slug}/web/manifests/1`;
  t.regex(await refusalOf('PUT', manifest, Buffer.alloc(10 * 2 ** 20 + 1)), /^503 .*manifest is larger than 10 MiB/);
  const index = JSON.stringify({ manifests: times(1001, () => ({ digest: `sha256:${sha256()}` })) });
  t.regex(await refusalOf('PUT', manifest, index), /^503 .*more than 1000 manifests/);
});

onSqlite(
  'an unused clean result of a registry scan expires, unless downloads would wait without it',
  async (t, site) => {
    const [usual, strict] = [await site.createOrg(), await site.createOrg()];
    await usual.owner.api('PUT', `${usual.path}/registry/policy`, { pending_refused: 'shadow' });
    await strict.owner.api('PUT', `${strict.path}/registry/policy`, { pending_refused: 'enforce' });
    const scans = site.services.db.of(registryScans);
    const result = (org, status, days) => ({
      ...{ org_id: org.id, sha256: sha256(), scanner: 'secrets', place: {}, status },
      ...{ detail: `${status} ${days}`, scanned_at: later(site.clock.now(), -days * DAY_MS) },
    });
    await scans.createAll([
      result(usual, 'clean', 91),
      result(usual, 'clean', 89),
      result(usual, 'found', 91),
      result(strict, 'clean', 91),
    ]);
    const keptBy = async ({ id }) => (await scans.findAll({ org_id: id })).map(({ detail }) => detail).sort();
    await site.runCronJob('retention');
    t.deepEqual([await keptBy(usual), await keptBy(strict)], [['clean 89', 'found 91'], ['clean 91']]);

    await site.services.db.of(orgs).update({ id: usual.id }, { deleted_at: later(site.clock.now(), -31 * DAY_MS) });
    await site.runCronJob('retention');
    t.deepEqual(await keptBy(usual), []);
  },
);
