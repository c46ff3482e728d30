import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import ava from 'ava';
import { loadSettings } from '../../../../cli/settings.ts';
import { jobs } from '../../../../control-plane/platform/tables.ts';
import { webhookDeliveries } from '../../../../control-plane/events/tables.ts';
import { openServices } from '../../../../control-plane/server/open-services.ts';
import { INTAKE_LOOPBACK } from '../../../../plugin/host/ports.ts';
import { eventually, postEvent } from '../../../support/intake.ts';
import { reservePort } from '../../../support/ports.ts';
import { startReceiver, trustedAuthority } from '../../../support/receiver.ts';
import { startServe } from '../../../support/serve.ts';
import { startSite, withSites } from '../../../support/site.ts';
import { addWebhook, ALLOWING_RECEIVERS, payloadOf } from './support.ts';

const { valid, rootPath } = await trustedAuthority();
const { test, gitea, mysql } = await withSites(ava);
const EVENTS = 1000;
const KILLS_AT = [250, 500, 750];
const SENDERS = 32;

async function startWorker(t, { home, env: shared }) {
  const env = {
    ...shared,
    NODE_EXTRA_CA_CERTS: rootPath,
    FORGEWARD_LISTEN: `127.0.0.1:${await reservePort()}`,
    FORGEWARD_INTAKE_LISTEN: `${INTAKE_LOOPBACK}:${await reservePort()}`,
  };
  return { ...(await startServe(t, home, env)), settings: loadSettings(home, env).server };
}

async function losesNothing(t, workerCount, env) {
  t.timeout(300_000);
  const receiver = await startReceiver(t, valid);
  const site = await startSite(await gitea(), { env: { ...ALLOWING_RECEIVERS, ...env } });
  const org = await site.createOrg();
  await addWebhook(site, org, receiver.url);
  await site.stop();
  const { db, keyring } = await openServices(site.home, site.services.settings);
  t.teardown(() => db.close());

  const workers = Array.from({ length: workerCount }, () => startWorker(t, site));
  const killAndRestart = async (worker) => {
    await (await worker).stop('SIGKILL');
    // In place of a minute's wait for the dead process's leases, so that the next kill also finds deliveries under way.
    await db.of(jobs).update({ status: 'running' }, { due_at_ms: 0 });
    return startWorker(t, site);
  };
  const acknowledged = [];
  let [sent, interrupted] = [0, 0];
  const sendEvents = async () => {
    while (acknowledged.length < EVENTS) {
      const uuid = randomUUID();
      const at = sent++ % workerCount;
      const { settings } = await workers[at];
      const status = await postEvent({ keyring, settings }, 'issues', payloadOf(org), {
        'x-gitea-delivery': uuid,
      }).catch(() => 0);
      if (status !== 202) await sleep(50, interrupted++);
      else if (KILLS_AT.includes(acknowledged.push(uuid))) workers[at] = killAndRestart(workers[at]);
    }
  };
  await Promise.all(Array.from({ length: SENDERS }, sendEvents));
  await Promise.all(workers);

  // Asking the database all the while would cost more than the deliveries do.
  await eventually(() => receiver.requests.length >= acknowledged.length, 200_000);
  await eventually(async () => !(await db.of(webhookDeliveries).find({ ended_at: null })), 90_000);
  const received = new Set(receiver.requests.map(({ headers }) => headers['x-forge-event-id']));
  t.deepEqual(
    acknowledged.filter((uuid) => !received.has(uuid)),
    [],
  );
  t.is(await db.of(webhookDeliveries).count({ status: 'delivered' }), received.size);
  t.log(`${interrupted} requests cut off, ${receiver.requests.length - received.size} delivered twice`);
}

test.serial('no acknowledged event is lost to three SIGKILLs', (t) => losesNothing(t, 1, {}));

test.serial('no acknowledged event is lost to three SIGKILLs among two workers (MySQL)', async (t) =>
  losesNothing(t, 2, { FORGEWARD_DATABASE_URL: await (await mysql()).createDatabase() }),
);
