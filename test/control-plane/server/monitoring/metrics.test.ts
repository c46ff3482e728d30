import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ava from 'ava';
import fc from 'fast-check';
import { parse, stringify } from 'yaml';
import { loadSettings } from '../../../../cli/settings.ts';
import { later, MINUTE_MS } from '../../../../control-plane/platform/core/clock.ts';
import { defineJobKind } from '../../../../control-plane/platform/jobs/kind.ts';
import { enqueue } from '../../../../control-plane/platform/jobs/queue.ts';
import { publishSnapshot } from '../../../../control-plane/push-protection/policy/snapshot.ts';
import { registerJobs, runIfDue } from '../../../../cron/runner.ts';
import { preparePolicy } from '../../../../hooks/install/deploy.ts';
import { eventually } from '../../../support/intake.ts';
import { getPromtool, samplesAt, scrape } from '../../../support/metrics.ts';
import { reservePort } from '../../../support/ports.ts';
import { needing } from '../../../support/programs.ts';
import { PROJECT_ROOT, run } from '../../../support/run.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { listenerBefore } from '../listener/echo.ts';
import { writeToSpool } from '../../push-protection/push-support.ts';

const { test: withPromtool, got: promtool } = await needing(ava, getPromtool);
const test = ava.serial;
const ALERTS = join(PROJECT_ROOT, 'docs/examples/alerts.yml');
/** SQLite has no replicas. The test of two replicas reads these. */
const ON_MYSQL_ONLY = ['forgeward_replicas', 'forgeward_replica_disagreements'];

async function measured(t, { env = {}, jobs = [] } = {}) {
  const address = `127.0.0.1:${await reservePort()}`;
  const site = await listenerBefore(t, {
    env: { FORGEWARD_METRICS_LISTEN: address, FORGEWARD_FORGE_TOKEN: 'service', ...env },
    features: [{ name: 'Test', routes: [], jobs }],
  });
  return { ...site, address, samples: () => samplesAt(address) };
}

async function runCronJob(services, name, work) {
  const job = { name, summary: name, schedule: '0 0 * * *', run: work };
  await registerJobs(services, [job]);
  const nextWeek = { now: () => later(new Date(), 7 * 24 * 60 * MINUTE_MS) };
  const { now } = services.clock;
  services.clock = nextWeek;
  await runIfDue(services, job, new AbortController().signal);
  services.clock = { now };
}

const namesIn = (text) => [...new Set(text.match(/\bforgeward_[a-z_]+[a-z]\b/g))].map(String).sort();

withPromtool.serial('promtool accepts a scrape, which has what the manual and the alerts name', async (t) => {
  const { services, address, send } = await measured(t, { jobs: [defineJobKind({ name: 'idle', async run() {} })] });
  preparePolicy(services.home);
  await runCronJob(services, 'nightly', async () => ({}));
  await send('/');
  const text = await scrape(address);
  t.like(await run(promtool, ['check', 'metrics'], { input: text }), { code: 0, output: '' });

  const filled = text.replace(/^#.*/gm, '').replace(/_seconds_(bucket|sum|count)/g, '_seconds');
  const served = namesIn([filled, ...ON_MYSQL_ONLY].join(' '));
  t.deepEqual(namesIn(readFileSync(join(PROJECT_ROOT, 'docs/monitoring.md'), 'utf8')), served);
  t.deepEqual(
    namesIn(readFileSync(ALERTS, 'utf8')).filter((name) => !served.includes(name)),
    [],
  );
});

withPromtool.serial('each example alert fires on its fault, and none on a healthy site', async (t) => {
  const requests = (status) => `forgeward_http_requests_total{route="forge:git",status="${status}"}`;
  const faults = {
    Down: ['up{job="forgeward"}', '1x120', '0x120'],
    HookSkipped: ['forgeward_hook_skipped', '0x120', '1x120'],
    FastPathCrashed: ['forgeward_hook_fast_path_crashes', '0x120', '0x100 1x20'],
    DependencyDown: ['forgeward_dependency_up', '1x120', '0x120'],
    ServerErrors: [requests(503), '0+1x120', '0+10x120'],
    SnapshotStale: ['forgeward_snapshot_age_seconds', '2x120', '0+60x120'],
    SpoolStuck: ['forgeward_spool_oldest_age_seconds', '1x120', '0+60x120'],
    EventsDropped: ['forgeward_spool_dropped_events_total', '3x120', '0x100 1x20'],
    PushScanFailed: ['forgeward_push_protection_events_total{type="failure"}', '3x120', '0x100 1x20'],
    QueueBehind: ['forgeward_queue_oldest_due_age_seconds', '5x120', '0+60x120'],
    ScheduledJobFailed: ['forgeward_cron_last_run_failed', '0x104 1x16', '1x120'],
    ScheduledJobOverdue: ['forgeward_cron_next_run_timestamp_seconds', '60+60x120', '0x120'],
    ReplicasDiffer: ['forgeward_replica_disagreements', '0x110 1x10', '1x120'],
  };
  const [{ rules }] = parse(readFileSync(ALERTS, 'utf8')).groups;
  const tests = [undefined, ...rules.map(({ alert }) => alert)].map((broken) => ({
    interval: '1m',
    input_series: [
      { series: requests(200), values: '0+100x120' },
      ...Object.entries(faults).map(([name, [series, well, ill]]) => ({
        series,
        values: `Forgeward${name}` === broken ? ill : well,
      })),
    ],
    promql_expr_test: [
      {
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
        eval_time: '2h',
        exp_samples: broken ? [{ labels: `{alertname="${broken}"}`, value: 1 }] : [],
      },
    ],
  }));
  const file = join(scratchFolder(), 'tests.yml');
  writeFileSync(file, stringify({ rule_files: [ALERTS], tests }));
  for (const args of [
    ['check', 'rules', ALERTS],
    ['test', 'rules', file],
  ]) {
    const { code, output } = await run(promtool, args);
    t.is(code, 0, output);
  }
});

test('whatever is asked for, its labels come from a closed set', async (t) => {
  const { send, samples } = await measured(t);
  const prefix = fc.constantFrom('/', '/v2/', '/api/v1/', '/api/packages/', '/_app/', '/_app/api/v1/');
  const suffix = fc.constantFrom('', '/info/refs', '/git-receive-pack', '?token=tenant');
  const request = fc.tuple(fc.constantFrom('GET', 'POST', 'PROPFIND'), prefix, fc.nat(), suffix);
  for (const [method, start, number, end] of fc.sample(request, { seed: 12, numRuns: 60 })) {
    await send(`${start}tenant${number}${end}`, { method });
  }
  const counted = await eventually(async () => {
    const found = Object.entries(await samples()).filter(([series]) => series.startsWith('forgeward_http_requests'));
    return found.reduce((sum, [, count]) => sum + count, 0) === 60 && found;
  });
  const labels =
    /\{route="(forge:(git|web|api|registry)|console|no-route)",method="(GET|POST|other)",status="\d{3}"\}$/;
  for (const [series] of counted) t.regex(series, labels);
});

test('reports the queue, the schedule, the spool and the snapshot', async (t) => {
  const kind = defineJobKind({
    name: 'slow',
    concurrency: 1,
    run: (_payload, _services, { signal }) =>
      new Promise((resolve) => signal.addEventListener('abort', () => resolve())),
  });
  const { services, samples } = await measured(t, { jobs: [kind] });
  t.is((await samples()).forgeward_snapshot_age_seconds, undefined, 'this host has no hook');

  preparePolicy(services.home);
  await publishSnapshot(services);
  writeToSpool(services, `${Date.now() - 10 * MINUTE_MS}-event.json`, '{}');
  for (let count = 0; count < 3; count++) await enqueue(services, kind, {});
  await eventually(async () => (await samples())['forgeward_queue_jobs{kind="slow",status="running"}'] === 1);
  await runCronJob(services, 'good', async () => ({}));
  await runCronJob(services, 'bad', () => Promise.reject(new Error('no')));

  const found = await samples();
  t.like(found, {
    'forgeward_queue_jobs{kind="slow",status="waiting"}': 2,
    'forgeward_cron_last_run_failed{name="good"}': 0,
    'forgeward_cron_last_run_failed{name="bad"}': 1,
    'forgeward_cron_runs_total{status="succeeded"}': 1,
    'forgeward_cron_runs_total{status="failed"}': 1,
    'forgeward_spool_files{spool="hook"}': 1,
    'forgeward_spool_files{spool="access"}': 0,
  });
  t.true(found['forgeward_queue_oldest_due_age_seconds{kind="slow"}'] > 0);
  t.true(found['forgeward_spool_oldest_age_seconds{spool="hook"}'] >= 600);
  t.true(found.forgeward_snapshot_age_seconds > 0);
});

test('what cannot be read is left out, and its dependency is down', async (t) => {
  const env = { FORGEWARD_VALKEY_URL: `redis://127.0.0.1:${await reservePort()}` };
  const { services, samples, send, stopUpstream } = await measured(t, { env });
  await runCronJob(services, 'good', async () => ({}));
  t.like(await send('/_app/readyz'), { status: 200, body: { status: 'degraded', checks: { valkey: 'unavailable' } } });
  t.is((await samples())['forgeward_cron_last_run_failed{name="good"}'], 0);

  stopUpstream();
  await services.db.sequelize.query('DROP TABLE cron_jobs');
  const found = await samples();
  t.like(found, {
    'forgeward_dependency_up{dependency="database"}': 1,
    'forgeward_dependency_up{dependency="forge"}': 0,
    'forgeward_dependency_up{dependency="valkey"}': 0,
  });
  t.notRegex(Object.keys(found).join(), /cron_last/);
});

test('metrics are never at the site root, and take a token if one is set', async (t) => {
  const token = crypto.randomUUID();
  const { address, send, seen } = await measured(t, { env: { FORGEWARD_METRICS_TOKEN: token } });
  t.is((await send('/_app/metrics')).status, 404);
  await send('/metrics');
  t.deepEqual(seen, ['/metrics'], "that path stays the forge's");

  const statusOf = async (path, authorization, method = 'GET') =>
    (await fetch(`http://${address}${path}`, { method, headers: { authorization } })).status;
  t.is(await statusOf('/metrics', ''), 401);
  t.is(await statusOf('/metrics', `Bearer ${token}0`), 401);
  t.is(await statusOf('/metrics', `bearer ${token}`), 200);
  t.is(await statusOf('/metrics', `Bearer ${token}`, 'POST'), 405);
  t.is(await statusOf('/', `Bearer ${token}`), 404);
  t.throws(() => loadSettings(scratchFolder(), { FORGEWARD_METRICS_TOKEN: 'short' }), { message: /at least 16/ });
});
