import { randomBytes } from 'node:crypto';

export const ALLOWING_RECEIVERS = { FORGEWARD_OUTBOUND_ALLOW: '127.0.0.1' };
export const newSecret = () => randomBytes(20).toString('hex');

/** A payload of the organisation's, as small as the intake takes. */
export const payloadOf = (org, more = {}) => ({ repository: { id: 1_000_000, owner: { id: org.id } }, ...more });

/** A new webhook, with its `path` in the API, its `secret`, and ways to use it. */
export async function addWebhook(site, org, url, more = {}) {
  const secret = newSecret();
  const { api } = org.owner;
  const { status, body } = await api('POST', `${org.path}/webhooks`, { url, secret, events: ['*'], ...more });
  if (status !== 201) throw new Error(`no webhook was made: ${JSON.stringify(body)}`);
  const path = `${org.path}/webhooks/${body.id}`;
  const deliveries = async () => (await api('GET', `${path}/deliveries`)).body.deliveries;
  const latest = async () => {
    await site.runDueJobs();
    return (await deliveries())[0];
  };
  const ping = async () => {
    await api('POST', `${path}/test`);
    return latest();
  };
  return { ...body, secret, path, deliveries, latest, ping };
}
