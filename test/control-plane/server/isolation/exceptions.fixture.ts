import { drainSpool } from '../../../../control-plane/push-protection/policy/drain.ts';
import { preparePolicy } from '../../../../hooks/install/deploy.ts';
import { rejectedEvent, writeToSpool } from '../../push-protection/push-support.ts';

async function rejectedPush({ site, org, marker }) {
  const name = `rejected-${crypto.randomUUID()}`;
  const { id } = await org.owner.forge.call('POST', `${org.path}/repos`, { name });
  const event = rejectedEvent(org.slug, id, org.owner, marker);
  preparePolicy(site.home);
  writeToSpool(site, `${id}.json`, JSON.stringify(event));
  // A request waits for the spool for only a few seconds.
  await drainSpool(site.services);
  return { push_id: event.push_id };
}

async function pendingRequest(context) {
  const { push_id } = await rejectedPush(context);
  const { id } = await context.create(`/pushes/${push_id}/exception-requests`, { reason: context.marker });
  return { params: { id }, body: {} };
}

export default {
  'GET /pushes/{push_id}': async (context) => ({ params: await rejectedPush(context) }),
  'POST /pushes/{push_id}/exception-requests': async (context) => ({
    params: await rejectedPush(context),
    body: { reason: 'A test key' },
  }),
  'POST /orgs/{slug}/push-protection/exception-requests/{id}/approve': pendingRequest,
  'POST /orgs/{slug}/push-protection/exception-requests/{id}/deny': pendingRequest,
};
