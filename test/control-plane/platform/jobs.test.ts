import { once } from 'node:events';
import { mock } from 'node:test';
import ava from 'ava';
import { DAY_MS, HOUR_MS, later, SECOND_MS } from '../../../control-plane/platform/core/clock.ts';
import { defineJobKind } from '../../../control-plane/platform/jobs/kind.ts';
import { LEASE_MS, LeaseLost, whileLeased } from '../../../control-plane/platform/jobs/lease.ts';
import { enqueue } from '../../../control-plane/platform/jobs/queue.ts';
import { startWorker } from '../../../control-plane/platform/jobs/worker.ts';
import { jobs } from '../../../control-plane/platform/tables.ts';
import { openServices } from '../../../control-plane/server/open-services.ts';
import { withSites } from '../../support/site.ts';

const { test, onBoth } = await withSites(ava);

let kinds = 0;
const kindOf = (definition) => defineJobKind({ name: `kind${++kinds}`, ...definition });
const rowsOf = (site, { name }) => site.services.db.of(jobs).findAll({ kind: name });

function work(t, services, ...kinds) {
  const worker = startWorker(services, kinds);
  t.teardown(() => worker.stop());
  return worker;
}

/** Another process, as far as the database can tell. */
async function replicaOf(t, { home, services: { settings, clock, log } }) {
  const services = await openServices(home, settings, { clock, log });
  t.teardown(() => services.db.close());
  return services;
}

function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

test.serial('a lease is renewed while the work runs, and losing it aborts the work', async (t) => {
  mock.timers.enable({ apis: ['setInterval'] });
  t.teardown(() => mock.timers.reset());
  const stillHeld = [1, 1, 0];
  const renew = async () => stillHeld.shift();
  const abortedAfterEach = await whileLeased({}, renew, new AbortController().signal, async (signal) => {
    const seen = [];
    while (stillHeld.length > 0) {
      mock.timers.tick(LEASE_MS / 4);
      await new Promise(setImmediate);
      seen.push(signal.aborted);
    }
    return seen;
  });
  t.deepEqual(abortedAfterEach, [false, false, true]);
});

onBoth('a job exists only if its change commits, and waits for its time', async (t, site) => {
  const { services, clock } = site;
  const ran = [];
  const kind = kindOf({ run: async ({ word }) => void ran.push(word) });
  const worker = work(t, services, kind);
  await t.throwsAsync(
    services.db.transaction(async () => {
      await enqueue(services, kind, { word: 'rolled back' });
      throw new Error('no');
    }),
  );
  await services.db.transaction(() => enqueue(services, kind, { word: 'now 🙂' }));
  await enqueue(services, kind, { word: 'later' }, { runAt: later(clock.now(), HOUR_MS) });
  await worker.runDue();
  t.deepEqual(ran, ['now 🙂']);
  clock.advance(HOUR_MS);
  await worker.runDue();
  t.deepEqual(ran, ['now 🙂', 'later']);
  t.deepEqual(await rowsOf(site, kind), []);
});

onBoth('a key merges jobs that wait, but not with one that has started', async (t, site) => {
  const { services } = site;
  const ran = [];
  const kind = kindOf({
    async run({ n }) {
      ran.push(n);
      if (n === 1) await enqueue(services, kind, { n: 3 }, { key: 'k' });
    },
  });
  await enqueue(services, kind, { n: 1 }, { key: 'k' });
  await Promise.all([2, 2, 2].map((n) => services.db.transaction(() => enqueue(services, kind, { n }, { key: 'k' }))));
  await work(t, services, kind).runDue();
  t.deepEqual(ran, [1, 3]);
});

onBoth('backs off, fails for good without storing the message, and is pruned', async (t, site) => {
  const { services, clock } = site;
  const start = clock.now();
  const seen = [];
  const kind = kindOf({
    maxAttempts: 3,
    async run() {
      seen.push((clock.now() - start) / SECOND_MS);
      throw new TypeError('a private address');
    },
    onFailure: async () => seen.push('failed'),
  });
  const worker = work(t, services, kind);
  await enqueue(services, kind, {});
  for (let step = 0; step < 16; step++, clock.advance(15 * SECOND_MS)) await worker.runDue();
  t.deepEqual(seen, [0, 30, 90, 'failed']);
  t.like(await rowsOf(site, kind), [{ status: 'failed', error: 'TypeError' }]);
  const { body } = await (await site.asOperator())('GET', '/operator/jobs');
  t.deepEqual(body.queues, [{ kind: kind.name, waiting: 0, running: 0, failed: 1 }]);

  clock.advance(31 * DAY_MS);
  t.like(await site.runCronJob('retention'), { jobs: 1 });
});

onBoth('a handler chooses when to run again, which is no failure', async (t, site) => {
  const { services, clock } = site;
  const attempts = [];
  const kind = kindOf({
    maxAttempts: 1,
    async run(_payload, _services, { attempt }) {
      attempts.push(attempt);
      if (attempt < 3) return { retryAt: later(clock.now(), 2 * HOUR_MS) };
    },
  });
  const worker = work(t, services, kind);
  await enqueue(services, kind, {});
  const counts = [];
  for (let hour = 0; hour < 6; hour++, clock.advance(HOUR_MS)) {
    await worker.runDue();
    counts.push(attempts.length);
  }
  t.deepEqual(counts, [1, 1, 2, 2, 3, 3]);
});

onBoth('replicas run each job once, within the cap of its group', async (t, site) => {
  const ran = [];
  const inGroup = [0, 0, 0];
  let most = 0;
  const run = async ({ n }, { db }) => {
    most = Math.max(most, ++inGroup[n % 3]);
    await db.select('SELECT 1');
    ran.push(n);
    inGroup[n % 3]--;
  };
  const grouped = kindOf({ concurrency: 8, group: { of: ({ n }) => n % 3, concurrency: 2 }, run });
  const plain = kindOf({ concurrency: 8, run: async ({ n }) => void ran.push(n) });
  const all = Array.from({ length: 200 }, (_, n) => n);
  await site.services.db.transaction(async () => {
    for (const n of all) await enqueue(site.services, n < 100 ? grouped : plain, { n });
  });
  const replicas = [site.services, await replicaOf(t, site), await replicaOf(t, site)];
  await Promise.all(replicas.map((services) => work(t, services, grouped, plain).runDue()));
  t.deepEqual(
    ran.toSorted((a, b) => a - b),
    all,
  );
  t.true(most <= 2);
});

onBoth('a group that hangs starves no other, and stopping puts its jobs back', async (t, site) => {
  const { services } = site;
  const healthy = gate();
  let hanging = 0;
  const kind = kindOf({
    concurrency: 3,
    group: { of: ({ receiver }) => receiver, concurrency: 2 },
    async run({ receiver }, _services, { signal }) {
      if (receiver === 'healthy') return healthy.open();
      hanging++;
      await once(signal, 'abort');
      signal.throwIfAborted();
    },
  });
  for (let n = 0; n < 10; n++) await enqueue(services, kind, { receiver: 'hanging' });
  const worker = work(t, services, kind);
  await enqueue(services, kind, { receiver: 'healthy' });
  await healthy.opened;
  await worker.stop();
  t.is(hanging, 2);
  t.deepEqual(
    (await rowsOf(site, kind)).map(({ status, attempts, failures }) => [status, attempts, failures]),
    Array.from({ length: 10 }, () => ['waiting', 0, 0]),
  );
});

onBoth('a job whose lease ran out is taken over, and its first worker is fenced off', async (t, site) => {
  const { services, clock } = site;
  const [started, resumed] = [gate(), gate()];
  const outcomes = [];
  const kind = kindOf({
    async run(_payload, _services, { attempt, transaction }) {
      if (attempt === 1) {
        started.open();
        await resumed.opened;
      }
      outcomes.push(await transaction(async () => 'stored').catch((error) => error.constructor));
      if (attempt === 2) return { retryAt: later(clock.now(), DAY_MS) };
    },
  });
  const stalled = work(t, services, kind);
  await enqueue(services, kind, {});
  await started.opened;
  const other = work(t, await replicaOf(t, site), kind);
  await other.runDue();
  t.deepEqual(outcomes, []);

  clock.advance(LEASE_MS);
  await other.runDue();
  resumed.open();
  await stalled.runDue();
  t.deepEqual(outcomes, ['stored', LeaseLost]);
  t.like(await rowsOf(site, kind), [{ status: 'waiting', attempts: 2 }]);
});

onBoth('a job that keeps ending its process fails in the end', async (t, site) => {
  const { services } = site;
  const kind = kindOf({ maxAttempts: 2, run: async () => t.fail() });
  await enqueue(services, kind, {});
  await services.db.of(jobs).update({ kind: kind.name }, { status: 'running', lease: 'gone', failures: 1 });
  await work(t, services, kind).runDue();
  t.like(await rowsOf(site, kind), [{ status: 'failed', error: 'its process ended while it ran' }]);
});
