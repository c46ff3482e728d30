import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ava from 'ava';
import { DAY_MS, MINUTE_MS } from '../../../../control-plane/platform/core/clock.ts';
import { encryptStoredLinks } from '../../../../control-plane/partner-programme/customers/mail-folder.ts';
import { ForgeError } from '../../../../plugin/api.ts';
import { sentMail } from '../../../support/mail.ts';
import { withSites } from '../../../support/site.ts';
import { createPartner, mailedLink, ok, unique, visit } from './support.ts';

const { onBoth, onSqlite } = await withSites(ava);

const ADDRESS = {
  legal_name: 'Nord AB',
  street: 'Gatan 1',
  city: 'Malmö',
  country: 'SE',
  invoice_email: 'ap@example.com',
};
const signIn = ({ login, password }) => ({ action: 'sign-in', username: login, password });
const signUp = (username, password = randomUUID()) => ({
  action: 'create',
  username,
  password,
  password_again: password,
});
const ownersOf = async (site, slug) => (await site.services.directory.owners(slug)).map(({ login }) => login);

/** Runs `work` while `object[method]` goes through `wrap`. */
async function breaking(object, method, wrap, work) {
  const real = object[method].bind(object);
  object[method] = (...args) => wrap(() => real(...args), ...args);
  try {
    return await work();
  } finally {
    delete object[method];
  }
}
const outage = () => Promise.reject(new ForgeError('no answer'));

onBoth('from a registration to a paid statement', async (t, site) => {
  site.clock.set('2031-01-15T10:00:00Z');
  const partner = await createPartner(site, { margin_percent: '17.5' });
  const { operator } = partner;
  const { id } = await ok(partner.register('Nord AB'));
  t.is((await partner.createCustomer(id)).status, 409);
  await ok(partner.decide(id, 'approved'));
  const { tenant_id, org_slug, billing_setup_url } = await ok(partner.createCustomer(id));
  await ok(partner.decide(id, 'won'));
  t.deepEqual(await partner.list('customers'), [{ tenant_id, org_slug }]);
  t.deepEqual(await partner.list('deals'), [
    {
      id,
      end_customer: 'Nord AB',
      country: 'DE',
      status: 'won',
      conflict_state: 'clear',
      tenant_id,
      protection_expires_at: '2031-04-15T10:00:00.000Z',
    },
  ]);

  const to = `${org_slug}@example.com`;
  t.deepEqual(await mailedLink(site, to, 'billing'), [billing_setup_url]);
  const [invitation] = await mailedLink(site, to, 'invitations');
  t.deepEqual(await ownersOf(site, org_slug), [site.gitea.admin.user]);
  const login = unique('admin');
  t.is((await visit(invitation, signUp(login))).status, 200);
  t.deepEqual(await ownersOf(site, org_slug), [login]);

  const admin = await site.asUser(await site.services.directory.userByLogin(login), ['billing:read', 'audit:read']);
  const billing = () => ok(admin('GET', `/orgs/${org_slug}/billing`));
  t.is((await visit(billing_setup_url)).status, 200);
  t.regex((await visit(billing_setup_url, { ...ADDRESS, city: ' ' })).text, /City: is required/);
  t.like(await billing(), { state: 'trial' });
  const converted = await visit(billing_setup_url, ADDRESS);
  t.deepEqual([converted.status, converted.headers.get('set-cookie')], [200, null]);
  t.like(await billing(), { state: 'paid', invoice_details: ADDRESS });
  t.is((await visit(billing_setup_url, ADDRESS)).status, 404);

  const invoice = (number, issued_on, amount_eur) =>
    operator('POST', '/operator/invoices', { tenant_id, number, issued_on, amount_eur });
  t.is((await ok(invoice('before', '2031-01-14', '500'))).margin_eur, null);
  const { id: invoiceId } = await ok(invoice('A-1', '2031-01-31', '1000.20'));
  t.deepEqual(
    [(await invoice('A-1', '2031-01-31', '1000.2')).status, (await invoice('A-1', '2031-01-31', '7')).status],
    [200, 409],
  );
  t.is((await invoice('float', '2031-01-31', 10.1)).status, 400);
  const reason = '=1+1;@x "Prämie"';
  const adjustment = await ok(
    operator('POST', '/operator/adjustments', { partner_id: partner.partnerId, amount_eur: '-25', reason }),
  );

  site.clock.set('2031-01-31T23:59:59Z');
  await site.runCronJob('statements');
  t.deepEqual(await partner.list('statements'), []);
  site.clock.set('2031-02-01T06:00:00Z');
  await Promise.all([site.runCronJob('statements'), site.runCronJob('statements')]);
  const sent = await partner.list('statements');
  const path = `/statements/${sent[0].id}`;
  t.deepEqual(sent, [
    {
      id: sent[0].id,
      period_start: '2031-01-01',
      period_end: '2031-01-31',
      currency: 'EUR',
      margin_eur: '175.04',
      total_invoiceable_eur: '150.04',
      sent_at: '2031-02-01T06:00:00.000Z',
      partner_invoice_ref: null,
      paid_at: null,
    },
  ]);
  const csv = await ok(partner.api('GET', `/partner${path}/lines.csv`));
  t.deepEqual(csv.split('\r\n').slice(1), [
    `invoice,2031-01-31,"A-1",${tenant_id},"${org_slug}",1000.20,17.50,175.04`,
    `adjustment,2031-01-15,"'=1+1;'@x ""Prämie""",,,,,-25.00`,
    '',
  ]);
  const mails = (await sentMail(site, partner.email)).filter(
    ({ subject }) => subject === 'Margin statement for 2031-01',
  );
  t.is(mails.length, 1);
  t.regex(mails[0].text, /Total invoiceable: 150\.04 EUR/);
  t.regex(mails[0].attachments[0].content.toString(), /^\ufeffkind,[^]*175\.04/);
  t.is((await operator('DELETE', `/operator/adjustments/${adjustment.id}`)).status, 409);

  await ok(operator('PATCH', `/operator/partners/${partner.partnerId}`, { margin_percent: '50' }));
  await ok(invoice('late', '2031-01-20', '100'));
  await ok(invoice('A-2', '2031-03-01', '100'));
  const credit = (number, amount_eur) =>
    operator('POST', `/operator/invoices/${invoiceId}/credit-notes`, { number, issued_on: '2031-02-01', amount_eur });
  t.deepEqual([(await credit('C-1', '0.20')).status, (await credit('C-2', '1000.01')).status], [201, 409]);
  site.clock.set('2031-04-03T00:00:00Z');
  await site.runCronJob('statements');
  const all = await partner.list('statements');
  t.deepEqual(
    all.map(({ period_end, margin_eur }) => `${period_end} ${margin_eur}`),
    ['2031-03-31 50.00', '2031-02-28 17.46', '2031-01-31 175.04'],
  );
  t.deepEqual([all[2], await ok(partner.api('GET', `/partner${path}/lines.csv`))], [sent[0], csv]);

  const pay = () => operator('POST', `/operator${path}/payment`, {});
  const receive = () =>
    operator('PUT', `/operator${path}/partner-invoice`, { partner_invoice_ref: 'P-7', received_on: '2031-02-10' });
  t.is((await pay()).status, 409);
  await ok(receive());
  t.like((await ok(operator('GET', '/operator/statements?state=awaiting_payment'))).statements, [
    { due_on: '2031-03-12', overdue: true },
  ]);
  t.deepEqual([(await pay()).status, (await pay()).status, (await receive()).status], [200, 409, 409]);
  t.like((await partner.list('statements'))[2], { partner_invoice_ref: 'P-7', paid_at: '2031-04-03T00:00:00.000Z' });

  const actionsOf = async (call) => (await ok(call)).events.map(({ action }) => action);
  t.deepEqual(await actionsOf(admin('GET', `/orgs/${org_slug}/audit`)), [
    'billing.trial_converted',
    'org.invitation_accepted',
    'org.created',
  ]);
  t.deepEqual(
    [...new Set(await actionsOf(operator('GET', '/operator/audit')))].sort((a, b) =>
      String(a).localeCompare(String(b)),
    ),
    [
      'adjustment.created',
      'credit_note.recorded',
      'customer.created',
      'deal.decided',
      'deal.registered',
      'invoice.recorded',
      'partner.created',
      'partner.updated',
      'partner.user_added',
      'statement.invoice_received',
      'statement.paid',
      'statement.sent',
    ],
  );
});

onBoth('a creation that fails leaves nothing behind', async (t, site) => {
  const { forge, directory } = site.services;
  const partner = await createPartner(site);
  const dealId = await partner.approvedDeal();
  const slug = unique('org');
  const create = async (name = slug, more = {}) => (await partner.createCustomer(dealId, name, more)).status;
  t.deepEqual(
    [await create('acme'), await create(partner.login), await create('explore'), await create('a--b')],
    [409, 409, 400, 400],
  );
  t.is(await create(slug, { plan: 'enterprise' }), 400);

  const loseTheAnswer = (call, method) => (method === 'POST' ? call().then(outage) : call());
  t.is(await breaking(forge, 'try', loseTheAnswer, create), 503);
  t.is(await directory.orgBySlug(slug), undefined);

  const fillTheDisk = () => {
    throw Object.assign(new Error('full'), { code: 'ENOSPC' });
  };
  t.is(await breaking(site.services.keyring, 'encrypt', fillTheDisk, create), 503);
  t.is(await directory.orgBySlug(slug), undefined);

  const stayDown = (call, method) => (method === 'DELETE' ? outage() : loseTheAnswer(call, method));
  const left = unique('org');
  for (const name of [left, slug]) t.is(await breaking(forge, 'try', stayDown, () => create(name)), 503);
  t.truthy(await directory.orgBySlug(left));
  t.deepEqual([await partner.list('customers'), await sentMail(site, `${slug}@example.com`)], [[], []]);

  t.is(await create(), 201);
  site.clock.advance(5 * MINUTE_MS);
  await site.runDueJobs();
  const exists = async (name) => Boolean(await directory.orgBySlug(name));
  t.deepEqual([await exists(left), await exists(slug), await exists('acme')], [false, true, true]);
});

onBoth('an invitation makes one owner, who must prove their account', async (t, site) => {
  const [partner, invited, other] = [await createPartner(site), await site.createUser(), await site.createUser()];
  const admin_email = `${invited.login}@example.com`;
  const made = await ok(
    partner.createCustomer(await partner.approvedDeal(), undefined, { admin_email, display_name: '<b>"Nord"</b>' }),
  );
  const [link] = await mailedLink(site, admin_email, 'invitations');
  t.is((await invited.api('GET', `/orgs/${made.org_slug}`)).status, 404);

  const page = await visit(link);
  t.true(page.text.includes('Join &#60;b&#62;&#34;Nord&#34;'));
  t.regex(page.headers.get('content-security-policy'), /^default-src 'none'/);
  t.is(page.headers.get('referrer-policy'), 'no-referrer');
  t.is((await visit(made.billing_setup_url.replace('billing', 'invitations'))).status, 404);
  t.regex((await visit(link, signUp(unique('new')))).text, /already has your e-mail address/);
  t.regex((await visit(link, signUp(other.login))).text, /username is taken/);
  t.regex((await visit(link, signUp('no spaces'))).text, /username cannot be used/);
  t.is((await visit(link, signIn({ ...invited, password: 'not the password' }))).status, 400);

  const answers = await Promise.all([
    visit(link, signIn(invited)),
    visit(link, signIn({ ...other, password: other.forgeToken })),
  ]);
  t.deepEqual(
    answers.map(({ status }) => status).sort((a, b) => a - b),
    [200, 404],
  );
  t.deepEqual(await ownersOf(site, made.org_slug), [answers[0].status === 200 ? invited.login : other.login]);
  const shown = [
    made,
    await ok(partner.operator('GET', '/operator/customers')),
    await ok(partner.operator('GET', '/operator/audit')),
  ];
  t.false(JSON.stringify([shown, site.logLines]).includes(link.split('/').at(-1)));
});

onSqlite('links expire, limit attempts and can be sent anew, and a handover outlasts an outage', async (t, site) => {
  const [partner, user] = [await createPartner(site), await site.createUser()];
  const { tenant_id, org_slug, billing_setup_url } = await ok(partner.createCustomer(await partner.approvedDeal()));
  const [first] = await mailedLink(site, `${org_slug}@example.com`, 'invitations');
  for (let attempt = 0; attempt < 10; attempt++) await visit(first, { action: 'sign-in' });
  t.is((await visit(first, signIn(user))).status, 429);
  site.clock.advance(7 * DAY_MS);
  t.is((await visit(first, signIn(user))).status, 404);

  const path = `/operator/customers/${tenant_id}`;
  t.is((await ok(partner.operator('GET', path))).invitation, 'expired');
  const admin_email = `${unique('right')}@example.com`;
  await ok(partner.operator('POST', `${path}/resend`, { link: 'invitation', admin_email }));
  t.is((await visit(billing_setup_url)).status, 404);
  const [second] = await mailedLink(site, admin_email, 'invitations');
  const refuseChanges = (call, method) => (method === 'PUT' ? outage() : call());
  t.regex(
    (await breaking(site.services.forge, 'try', refuseChanges, () => visit(second, signIn(user)))).text,
    /in a few minutes/,
  );
  site.clock.advance(MINUTE_MS);
  await site.runDueJobs();
  t.deepEqual(await ownersOf(site, org_slug), [user.login]);
  t.is((await partner.operator('POST', `${path}/resend`, { link: 'invitation' })).status, 409);

  const [billing] = await mailedLink(site, admin_email, 'billing');
  site.clock.advance(30 * DAY_MS);
  t.is((await visit(billing, ADDRESS)).status, 404);
  const renewed = await ok(user.api('POST', `/orgs/${org_slug}/billing/setup-link`));
  t.is((await visit(renewed.billing_setup_url, ADDRESS)).status, 200);
});

onSqlite('with no mail server the answers say so, and only the operator gets the invitation', async (t, site) => {
  const partner = await createPartner(site);
  const created = await ok(partner.createCustomer(await partner.approvedDeal()));
  t.is(created.mail, 'no_server');
  t.notRegex(JSON.stringify(created), /invitations/);
  t.false((await ok(partner.api('GET', '/session'))).sends_mail);

  const path = `/operator/customers/${created.tenant_id}/resend`;
  const { mail, links, admin_email } = await ok(partner.operator('POST', path, { link: 'invitation' }));
  t.is(mail, 'no_server');
  t.is((await visit(links[0].url)).status, 200);
  t.deepEqual(await mailedLink(site, admin_email, 'invitations'), [links[0].url]);

  const folder = join(site.home, 'mail');
  mkdirSync(folder);
  writeFileSync(join(folder, 'live.eml'), `To: kept@example.com\r\nSubject: Hello\r\n\r\n${links[0].url}\r\n`);
  writeFileSync(join(folder, 'news.eml'), 'To: kept@example.com\r\nSubject: News\r\n\r\nNo link\r\n');
  await encryptStoredLinks(site.services);
  t.deepEqual(readdirSync(folder), ['news.eml']);
  t.deepEqual(await mailedLink(site, 'kept@example.com', 'invitations'), [links[0].url]);
});
