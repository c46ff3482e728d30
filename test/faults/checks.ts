import { readdirSync, readFileSync } from 'node:fs';
import { hookPaths } from '../../hooks/home.ts';
import { eventually as within } from '../support/intake.ts';
import { mustRun } from '../support/run.ts';

/** Longer than a job's lease, which a claim that was committed but never confirmed has to outlast. */
const PATIENCE_MS = 120_000;
const eventually = (look) => within(look, PATIENCE_MS);

async function listAll(api, path, noun) {
  const items = [];
  for (let cursor = ''; cursor !== null; ) {
    const { body } = await api('GET', `${path}${path.includes('?') ? '&' : '?'}limit=500${cursor}`);
    items.push(...body[noun]);
    cursor = body.next && `&cursor=${body.next}`;
  }
  return items;
}

const missingFrom = (found, wanted) => wanted.filter((each) => !found.includes(each));
const ascending = (numbers) => numbers.toSorted((a, b) => a - b);
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** Each token has exactly one audit event and each event its token, also where the caller heard no answer. */
async function checkWrites(t, { org }, api, { tokens }) {
  const stored = (await listAll(api, `${org.path}/tokens`, 'tokens')).map(({ id }) => id);
  const audited = await listAll(api, `${org.path}/audit?action=token.created`, 'events');
  t.deepEqual(missingFrom(stored, tokens), []);
  t.deepEqual(ascending(audited.map(({ fields_json }) => JSON.parse(fields_json).token_id)), ascending(stored));
  t.like((await api('GET', `${org.path}/audit/verify`)).body, { ok: true });
}

async function checkPushes(t, { gitea, org }, api, { pushes, leaks, rejections, unrecorded }) {
  const refs = await mustRun('git', ['ls-remote', gitea.cloneUrl(`${org.slug}/app`)]);
  t.true(pushes.every(({ sha, ref }) => refs.includes(`${sha}\t${ref}`)));
  t.false(leaks.some((ref) => refs.includes(ref)));

  const events = await listAll(api, `${org.path}/push-protection/events?type=rejected`, 'events');
  const commits = events.map(({ findings }) => findings[0].commit);
  t.deepEqual(missingFrom(commits, rejections), []);
  t.is(new Set(commits).size, commits.length);
  t.is((await listAll(api, `${org.path}/audit?action=push_protection.rejected`, 'events')).length, events.length);
  const dropped = await listAll(api, '/operator/push-protection/events?type=dropped', 'events');
  t.is(sum(dropped.map(({ total }) => total)), unrecorded.length);
}

/** Each is in the access log once, or counted among those that there was no room for. */
export async function checkDownloads(t, { org, token }, host, { downloads }) {
  const api = host.withToken(token);
  const agents = await eventually(async () => {
    const logged = (await listAll(api, `${org.path}/access-log`, 'events')).map(({ user_agent }) => user_agent);
    const drops = await listAll(api, `${org.path}/audit?action=access_log.events_dropped`, 'events');
    const dropped = sum(drops.map(({ fields_json }) => JSON.parse(fields_json).count));
    return missingFrom(logged, downloads).length === dropped && logged;
  });
  t.is(new Set(agents).size, agents.length);
}

/** The forge's own events of the accepted pushes reach the webhook. That needs the intake to have stayed up. */
export function untilPushesAreAnnounced({ receiver }, { pushes }) {
  const announced = () => receiver.requests.map(({ body }) => JSON.parse(body).after);
  const shas = pushes.map(({ sha }) => sha);
  return eventually(() => missingFrom(announced(), shas).length === 0);
}

/** Checks all that a load was told had been done, but for its downloads. `host` is the one whose hook runs. */
export async function checkNothingLost(t, stage, host, acknowledged) {
  const api = host.withToken(stage.token);
  const delivered = () => stage.receiver.requests.map(({ headers }) => headers['x-forge-event-id']);
  await eventually(() => missingFrom(delivered(), acknowledged.events).length === 0);
  // Before any request for the events, which would drain it too.
  await eventually(() => readdirSync(hookPaths(host.home).spool).length === 0);
  await checkWrites(t, stage, api, acknowledged);
  await checkPushes(t, stage, api, acknowledged);
  t.log(
    Object.entries(acknowledged)
      .map(([name, { length }]) => `${length} ${name}`)
      .join(', '),
  );
}

/** A scheduled job runs, and a change made through the last of `hosts` reaches the hook of each. */
export async function checkChoresRun(t, { org, token }, ...hosts) {
  const api = hosts.at(-1).withToken(token);
  const askedAt = new Date().toISOString();
  await eventually(async () => (await api('POST', '/operator/jobs/token-expiry/run')).status === 202);
  const override = { kind: 'path', path_pattern: `${crypto.randomUUID()}/**`, reason: 'Test keys' };
  t.is((await api('POST', `${org.path}/push-protection/overrides`, override)).status, 201);
  for (const { home } of hosts) {
    await eventually(() => readFileSync(hookPaths(home).snapshot, 'utf8').includes(override.path_pattern));
  }
  const lastRun = await eventually(async () => {
    const { last_run } = (await api('GET', '/operator/jobs')).body.jobs.find(({ name }) => name === 'token-expiry');
    return last_run?.finished_at >= askedAt && last_run;
  });
  t.is(lastRun.status, 'succeeded');
}

export async function untilReady({ url }, parts = ['database', 'forge']) {
  let checks;
  await eventually(async () => {
    ({ checks } = await (await fetch(`${url}/_app/readyz`)).json());
    return parts.every((part) => checks[part] === 'ok');
  }).catch(() => Promise.reject(new Error(`never ready: ${JSON.stringify(checks)}`)));
}
