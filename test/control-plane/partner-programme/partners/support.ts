import { sentMail } from '../../../support/mail.ts';

let serial = 0;
export const unique = (prefix) => `${prefix}-${process.pid}-${++serial}`;

/** Gives the body, and throws unless the call succeeded. */
export async function ok(call) {
  const { status, body } = await call;
  if (status >= 300) throw new Error(`a step answered ${status}: ${JSON.stringify(body)}`);
  return body;
}

/** A partner with one user: that user as `site.createUser` gives one, and the steps that tests take as them. */
export async function createPartner(site, { name = unique('partner'), margin_percent = '20' } = {}) {
  const operator = await site.asOperator();
  const email = `${unique('partner')}@example.com`;
  const { id: partnerId } = await ok(
    operator('POST', '/operator/partners', { name, contact_email: email, margin_percent }),
  );
  const user = await site.createUser();
  await ok(operator('POST', `/operator/partners/${partnerId}/users`, { username: user.login }));

  const register = (legalName = unique('company'), more = {}) =>
    user.api('POST', '/partner/deals', { end_customer_legal_name: legalName, end_customer_country: 'DE', ...more });
  const decide = (id, status) => operator('PATCH', `/operator/deals/${id}`, { status });
  const approvedDeal = async (legalName) => (await ok(decide((await ok(register(legalName))).id, 'approved'))).id;
  const createCustomer = (dealId, org_slug = unique('org'), more = {}) =>
    user.api('POST', `/partner/deals/${dealId}/customer`, {
      org_slug,
      display_name: 'A customer',
      admin_email: `${org_slug}@example.com`,
      ...more,
    });
  const list = async (what) => (await ok(user.api('GET', `/partner/${what}`)))[what];
  return { ...user, partnerId, name, email, operator, register, decide, approvedDeal, createCustomer, list };
}

export async function mailedLink(site, to, kind) {
  const texts = (await sentMail(site, to)).map(({ text }) => text).join('\n');
  return texts.match(new RegExp(`http\\S+/_app/${kind}/\\w+`, 'g')) ?? [];
}

/** Opens a page, or submits its form. */
export async function visit(url, form) {
  const response = await fetch(url, form && { method: 'POST', body: new URLSearchParams(form) });
  return { status: response.status, headers: response.headers, text: await response.text() };
}
