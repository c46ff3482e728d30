import { setTimeout as sleep } from 'node:timers/promises';
import { webhookDeliveries } from '../../control-plane/events/tables.ts';
import { jobs } from '../../control-plane/platform/tables.ts';
import { addWebhook, ALLOWING_RECEIVERS, payloadOf } from '../control-plane/events/webhooks/support.ts';
import { startGitea } from '../support/gitea.ts';
import { eventually, postEvent } from '../support/intake.ts';
import { startReceiver, trustedAuthority } from '../support/receiver.ts';
import { startSite } from '../support/site.ts';
import { systemClock } from '../../control-plane/platform/core/clock.ts';
import { atLeast, figure } from './harness/figures.ts';

const RECEIVERS = 4;
const EVENTS = 100;
const BACKLOG = 2000;
const ROUNDS = 5;
const PADDING = 'x'.repeat(6000);

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** A site with five receivers of every event. Only the last differs between the two sites. */
async function startCase(owner, gitea, credentials, lastAnswer) {
  const site = await startSite(gitea, { env: ALLOWING_RECEIVERS, clock: systemClock });
  owner.teardown(() => site.stop());
  const org = await site.createOrg();
  const post = async (count) => {
    const payload = payloadOf(org, { PADDING });
    const sendShare = async () => {
      for (let sent = 0; sent < count / 4; sent++) {
        if ((await postEvent(site.services, 'issues', payload)) !== 202) throw new Error('an event was refused');
      }
    };
    await Promise.all(Array.from({ length: 4 }, sendShare));
  };
  const last = await startReceiver(owner, credentials, lastAnswer);
  await addWebhook(site, org, last.url);
  await post(BACKLOG);
  const others = [];
  while (others.length < RECEIVERS) others.push(await startReceiver(owner, credentials));
  for (const { url } of others) await addWebhook(site, org, url);

  const { db } = site.services;
  if (lastAnswer === 200) await eventually(async () => !(await db.of(webhookDeliveries).find({ ended_at: null })));
  return {
    waiting: () => db.of(jobs).count({ kind: 'webhook-delivery' }),
    async deliveriesPerSecond() {
      for (const receiver of others) receiver.requests.length = 0;
      const start = performance.now();
      await post(EVENTS);
      while (others.some(({ requests }) => requests.length < EVENTS)) await sleep(5);
      return (RECEIVERS * EVENTS * 1000) / (performance.now() - start);
    },
  };
}

/** From the intake to four HTTPS receivers, while a fifth answers or hangs with a backlog. */
export default async function* () {
  const endings = [];
  const owner = { teardown: (end) => endings.unshift(end) };
  try {
    const { valid } = await trustedAuthority();
    const gitea = await startGitea();
    owner.teardown(() => gitea.stop());
    const healthy = await startCase(owner, gitea, valid, 200);
    const hanging = await startCase(owner, gitea, valid, () => {});
    const [usual, hindered] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      usual.push(await healthy.deliveriesPerSecond());
      hindered.push(await hanging.deliveriesPerSecond());
    }
    const detail = `${median(hindered).toFixed(0)} / ${median(usual).toFixed(0)} deliveries a second; ${await hanging.waiting()} waiting`;
    yield figure("Other receivers' throughput while one hangs, over their usual", median(hindered) / median(usual), {
      target: atLeast(0.8),
      detail,
    });
  } finally {
    for (const end of endings) await end();
  }
}
