import ava from 'ava';
import { DAY_MS } from '../../../../control-plane/platform/core/clock.ts';
import { sentMail } from '../../../support/mail.ts';
import { withSites } from '../../../support/site.ts';
import { createPartner, ok, unique } from './support.ts';

const { onBoth, onSqlite } = await withSites(ava, {
  env: { FORGEWARD_PARTNER_DEALS_PER_DAY: '6', FORGEWARD_PARTNER_CUSTOMERS_PER_DAY: '2' },
});

const statusesOf = (answers) => answers.map(({ status }) => status).sort((a, b) => a - b);
const times = (count, step) => Promise.all(Array.from({ length: count }, (_, at) => step(at)));

onSqlite('only partner users are let in, and a paused one still reads', async (t, site) => {
  const [partner, stranger] = [await createPartner(site), await site.createOrg()];
  for (const api of [await site.asUser(stranger.owner, ['orgs:read']), await site.asOrg(stranger)]) {
    t.like(await api('GET', '/partner/me'), { status: 403, body: { code: 'not_a_partner' } });
  }
  const reader = await site.asUser(partner, ['partner:read']);
  t.like(await reader('POST', '/partner/deals', {}), { status: 403, body: { code: 'insufficient-scope' } });
  const daysOf = async (api) => {
    const { expires_at } = await ok(api('POST', '/auth/tokens', { name: 'crm', scopes: ['partner:read'] }));
    return (new Date(expires_at) - site.clock.now()) / DAY_MS;
  };
  t.deepEqual([await daysOf(partner.api), await daysOf(stranger.owner.api)], [30, 90]);

  const bad = await partner.register(' ', { end_customer_country: 'de', expected_close_date: '2031-02-30' });
  t.deepEqual(
    bad.body.errors.map(({ field }) => field),
    ['end_customer_legal_name', 'end_customer_country', 'expected_close_date'],
  );

  const dealId = await partner.approvedDeal();
  const path = `/operator/partners/${partner.partnerId}`;
  await ok(partner.operator('PATCH', path, { agreement_status: 'paused' }));
  t.deepEqual(await ok(reader('GET', '/partner/me')), {
    partner_id: partner.partnerId,
    partner_name: partner.name,
    username: partner.login,
    agreement_status: 'paused',
  });
  t.like(await partner.register(), { status: 400, body: { errors: [{ field: 'agreement_status' }] } });
  t.is((await partner.createCustomer(dealId)).status, 409);
  t.true((await ok(partner.api('POST', `/partner/deals/${dealId}/enterprise-request`, { note: 'x' }))).recorded);

  await ok(partner.operator('DELETE', `${path}/users/${partner.id}`));
  t.is((await reader('GET', '/partner/me')).body.code, 'not_a_partner');
});

onBoth('a conflict flags both deals, shows neither partner the other, and can go to the later one', async (t, site) => {
  const [first, second] = [await createPartner(site), await createPartner(site)];
  const early = await ok(first.register('Müller GmbH', { sales_activity_evidence: 'One call' }));
  await ok(first.decide(early.id, 'approved'));
  t.false((await ok(second.register('Müller GmbH', { end_customer_country: 'AT' }))).flagged);
  const late = await ok(second.register('MUELLER G.m.b.H.'));
  t.deepEqual([early.flagged, late.flagged], [false, true]);
  await ok(second.api('PUT', `/partner/deals/${late.id}/evidence`, { sales_activity_evidence: 'A signed pilot' }));
  t.like(await first.list('deals'), [{ conflict_state: 'flagged' }]);

  const { deals } = await ok(first.operator('GET', '/operator/deals?conflict=open'));
  const evidence = deals.map((deal) => [deal, ...deal.conflicts].map((side) => side.sales_activity_evidence));
  t.deepEqual(evidence, [
    ['A signed pilot', 'One call'],
    ['One call', 'A signed pilot'],
  ]);

  t.is((await first.decide(late.id, 'approved')).status, 409);
  await ok(first.decide(early.id, 'rejected'));
  t.like(await ok(first.decide(late.id, 'approved')), { status: 'approved', conflict_state: 'clear' });
  t.is((await first.decide(early.id, 'approved')).status, 409);
  t.deepEqual((await ok(first.operator('GET', '/operator/deals?conflict=open'))).deals, []);

  const seen = JSON.stringify([
    await ok(first.api('GET', `/partner/deals/${early.id}`)),
    await sentMail(site, first.email),
  ]);
  t.regex(seen, /Deal flagged/);
  for (const secret of [second.name, second.login, 'MUELLER', 'pilot']) t.false(seen.includes(secret), secret);

  const together = await Promise.all([first.register('同時株式会社'), second.register('株式会社同時')]);
  t.is(together.filter(({ body }) => body.flagged).length, 1);
});

onBoth('parallel requests pass no cap, make one customer for a deal, and keep the first note', async (t, site) => {
  const partner = await createPartner(site);
  const registered = await times(10, () => partner.register());
  t.deepEqual(statusesOf(registered), [201, 201, 201, 201, 201, 201, 429, 429, 429, 429]);
  const wait = Number(registered.find(({ status }) => status === 429).headers.get('retry-after'));
  const ids = (await partner.list('deals')).map(({ id }) => id);
  const ask = (id, note) => ok(partner.api('POST', `/partner/deals/${id}/enterprise-request`, { note }));
  t.deepEqual([await ask(ids[0], 'early'), await ask('nothing', 'x')], Array(2).fill({ ok: true, recorded: false }));
  for (const id of ids) await ok(partner.decide(id, 'approved'));

  const asked = await times(6, (at) => ask(ids[0], `note ${at}`));
  t.is(asked.filter(({ recorded }) => recorded).length, 1);
  const { deals } = await ok(
    partner.operator('GET', `/operator/deals?enterprise_request=open&partner_id=${partner.partnerId}`),
  );
  t.deepEqual(
    deals.map((deal) => deal.enterprise_request.note),
    [`note ${asked.findIndex(({ recorded }) => recorded)}`],
  );

  const orgsBefore = (await site.services.directory.orgs()).length;
  t.deepEqual(statusesOf(await times(4, () => partner.createCustomer(ids[1]))), [201, 409, 409, 409]);
  t.false((await ask(ids[1], 'late')).recorded);
  t.deepEqual(statusesOf(await times(4, (at) => partner.createCustomer(ids[at + 2]))), [201, 429, 429, 429]);
  t.is((await site.services.directory.orgs()).length, orgsBefore + 2);

  site.clock.advance(wait * 1000);
  t.is((await partner.register()).status, 201);
});

onBoth('protection lasts 90 days at a pinned price, with each reminder once', async (t, site) => {
  const [partner, rival] = [await createPartner(site), await createPartner(site)];
  const publish = (version, days) =>
    partner.operator('POST', '/operator/price-lists', {
      version,
      prices: [{ item: 'Seat', unit: 'month', price_eur: '9.5' }],
      effective_at: new Date(site.clock.now().getTime() + days * DAY_MS).toISOString(),
    });
  t.deepEqual(
    [await publish('a', 0), await publish('b', 1), await publish('a', 2)].map(({ status }) => status),
    [201, 201, 409],
  );
  const name = unique('company');
  const { id } = await ok(partner.register(name));
  await ok(partner.decide(id, 'approved'));
  const subjectsAfter = async (days, to = partner.email) => {
    site.clock.advance(days * DAY_MS);
    await Promise.all([site.runCronJob('deal-protection'), site.runCronJob('deal-protection')]);
    return (await sentMail(site, to))
      .map(({ subject }) => subject.split(':')[0])
      .filter((each) => /days/.test(each))
      .sort((a, b) => a.localeCompare(b));
  };
  const both = ['Protection ends within 14 days', 'Protection ends within 3 days'];
  t.deepEqual(await subjectsAfter(75), []);
  t.deepEqual(await subjectsAfter(1), [both[0]]);
  t.deepEqual(await subjectsAfter(10), [both[0]]);
  t.deepEqual(await subjectsAfter(1), both);

  site.clock.advance(3 * DAY_MS);
  t.like(await ok(partner.api('GET', `/partner/deals/${id}`)), {
    status: 'expired',
    protection_expires_at: site.clock.now().toISOString(),
    pinned_price_list_version: 'a',
    pinned_prices: [{ price_eur: '9.50' }],
  });
  const listed = async (status) =>
    (await ok(partner.operator('GET', `/operator/deals?status=${status}&partner_id=${partner.partnerId}`))).deals
      .length;
  t.deepEqual([await listed('approved'), await listed('expired')], [0, 1]);
  t.is((await partner.createCustomer(id)).status, 409);
  t.like(await ok(rival.register(name)), { flagged: false, pinned_price_list_version: 'b' });
  t.deepEqual(await subjectsAfter(89, rival.email), both, 'after downtime');
  t.is((await sentMail(site, partner.email)).filter(({ subject }) => subject.startsWith('Deal expired')).length, 1);
});
