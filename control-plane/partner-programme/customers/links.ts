import { randomBytes } from 'node:crypto';
import { Op } from 'sequelize';
import { DAY_MS, later } from '../../platform/core/clock.ts';
import type { RowOf } from '../../platform/database/table.ts';
import { queueMail, withdrawMail } from '../../platform/mail/service.ts';
import { customerLinks } from '../tables.ts';
import type { Org } from '../../platform/http/route.ts';
import { minuteOf } from '../partners/days.ts';
import type { Services } from '../../platform/services.ts';
import { hashCredential } from '../../platform/core/credentials.ts';

export type Link = RowOf<typeof customerLinks>;
export type Purpose = Link['purpose'];

export interface IssuedLink {
  url: string;
  expiresAt: Date;
}

export const LINK_PATHS = { invitation: '/_app/invitations', billing: '/_app/billing' };
const LINK_DAYS = { invitation: 7, billing: 30 };

const MESSAGES = {
  invitation: ({ display_name, slug }: Org, { rootUrl }: Services) => ({
    subject: `Your invitation to ${display_name}`,
    text: `The organisation "${display_name}" has been set up for you at ${rootUrl}/${slug}
To become its owner, sign in or choose a password at the link below. Whoever has the link can do so: do not pass it on.`,
  }),
  billing: ({ display_name }: Org) => ({
    subject: `Set up billing for ${display_name}`,
    text: `Give the invoice details of "${display_name}" at the link below. That turns a trial into a paid plan.
No card is needed.`,
  }),
};

export const topicOf = ({ org_id, purpose }: Pick<Link, 'org_id' | 'purpose'>): string => `${purpose} link ${org_id}`;

/** Ends the organisation's earlier link of this purpose. Only the new one's hash is stored. */
export async function issueLink(services: Services, org_id: number, purpose: Purpose): Promise<IssuedLink> {
  const { db, clock, rootUrl } = services;
  await withdrawMail(services, topicOf({ org_id, purpose }));
  const secret = randomBytes(32).toString('hex');
  const expiresAt = later(clock.now(), LINK_DAYS[purpose] * DAY_MS);
  await db.of(customerLinks).delete({ org_id, purpose });
  await db.of(customerLinks).create({ org_id, purpose, hash: hashCredential(secret), expires_at: expiresAt });
  return { url: `${rootUrl}${LINK_PATHS[purpose]}/${secret}`, expiresAt };
}

export async function mailLink(services: Services, org: Org, purpose: Purpose, to: string): Promise<IssuedLink> {
  const link = await issueLink(services, org.id, purpose);
  const { subject, text } = MESSAGES[purpose](org, services);
  const terms = `It works once, until ${minuteOf(link.expiresAt)}.`;
  const topic = topicOf({ org_id: org.id, purpose });
  await queueMail(services, { to, subject, topic, text: `${text}\n\n${link.url}\n\n${terms}\n` });
  return link;
}

export function findLink({ db, clock }: Services, purpose: Purpose, secret: string): Promise<Link | undefined> {
  return db.of(customerLinks).find({ purpose, hash: hashCredential(secret), expires_at: { [Op.gt]: clock.now() } });
}

/** True for only one caller. */
export async function useUpLink(services: Services, link: Link): Promise<boolean> {
  if (!(await services.db.of(customerLinks).delete({ id: link.id }))) return false;
  await withdrawMail(services, topicOf(link));
  return true;
}
