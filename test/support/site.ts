import { loadSettings } from '../../cli/settings.ts';
import { DAY_MS, later } from '../../control-plane/platform/core/clock.ts';
import { createLog } from '../../control-plane/platform/core/log.ts';
import { intakeUrlOf } from '../../control-plane/events/intake/address.ts';
import { registerHook, removeHook } from '../../control-plane/events/intake/registration.ts';
import { startServer } from '../../control-plane/server/server.ts';
import { API_PATH } from '../../control-plane/platform/services.ts';
import { openServices } from '../../control-plane/server/open-services.ts';
import { storeToken } from '../../control-plane/identity/tokens/store.ts';
import { CRON_JOBS } from '../../cron/jobs/index.ts';
import { INTAKE_LOOPBACK } from '../../plugin/host/ports.ts';
import { startGitea } from './gitea.ts';
import { startMysql } from './mysql.ts';
import { checkAgainstOpenApi } from './openapi.ts';
import { reservePort } from './ports.ts';
import { GITEA, MYSQL, needingPrograms } from './programs.ts';
import { forgeward } from './run.ts';
import { scratchFolder } from './scratch.ts';

/** Stands still until a test moves it. */
export function testClock(start = new Date()) {
  let time = start;
  return {
    now: () => time,
    set(to) {
      time = new Date(to);
    },
    advance(ms) {
      time = later(time, ms);
    },
  };
}

/**
 * `api('POST', '/orgs', body)` gives `{ status, headers, body }`, and throws if the OpenAPI document does not describe
 * that answer. A path that starts with `//` is below the site root.
 */
export function apiClient(rootUrl, token) {
  const api = async (method, path, body, headers = {}) => {
    const isRaw = typeof body === 'string' || Buffer.isBuffer(body) || body instanceof URLSearchParams;
    const sitePath = path.startsWith('//') ? path.slice(1) : API_PATH + path;
    const response = await fetch(rootUrl + sitePath, {
      method,
      redirect: 'manual',
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(body !== undefined && !(body instanceof URLSearchParams) && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: isRaw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text !== '' && /json/.test(response.headers.get('content-type'));
    const answer = { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
    checkAgainstOpenApi(method, sitePath, answer);
    return answer;
  };
  return Object.assign(api, { token });
}

const ALLOWING_INTAKE = { webhook: { ALLOWED_HOST_LIST: INTAKE_LOOPBACK } };

let names = 0;
const uniqueName = (prefix) => `${prefix}${++names}`;

/** A control plane in this process, beside a real Gitea. `env` holds FORGEWARD_ settings. */
export async function startSite(gitea, { env: extra = {}, home = scratchFolder(), clock = testClock() } = {}) {
  const env = {
    FORGEWARD_LISTEN: `127.0.0.1:${await reservePort()}`,
    FORGEWARD_FORGE_URL: gitea.url,
    FORGEWARD_FORGE_TOKEN: gitea.serviceToken,
    FORGEWARD_READS_PER_MINUTE: '100000',
    FORGEWARD_WRITES_PER_MINUTE: '100000',
    ...extra,
  };
  const logLines = [];
  const log = createLog('debug', { write: (line) => logLines.push(line) });
  // The log leaves out an error's message, which whoever reads a failed test needs.
  const logError = log.error.bind(log);
  log.error = (fields, ...rest) => {
    console.error(fields.err ?? fields);
    logError(fields, ...rest);
  };
  // Not in `env`, which other processes of this site are started with.
  const intake = { FORGEWARD_INTAKE_LISTEN: `${INTAKE_LOOPBACK}:${await reservePort()}` };
  const services = await openServices(home, loadSettings(home, { ...intake, ...env }).server, { clock, log });
  const server = await startServer(services);
  const url = `http://${env.FORGEWARD_LISTEN}`;

  const clientWith = async (fields, scopes, days) => {
    const expires_at = later(clock.now(), days * DAY_MS);
    const { value } = await storeToken(services, { name: 'test', created_by: 'test', scopes, expires_at, ...fields });
    return apiClient(url, value);
  };

  const site = {
    url,
    env,
    home,
    clock,
    gitea,
    services,
    logLines,
    anonymous: apiClient(url),
    withToken: (token) => apiClient(url, token),
    forgeward: (...args) => forgeward([...args, '--home', home], { env }),

    /** A client with a new personal access token of `user`, which has an `id`. */
    asUser: ({ id }, scopes = ['*'], days = 365) => clientWith({ kind: 'personal', user_id: id }, scopes, days),
    asOrg: ({ id }, scopes = ['*'], days = 90) => clientWith({ kind: 'org', org_id: id }, scopes, days),
    asOperator: async () => site.asUser(await gitea.api.call('GET', '/user')),

    /** A forge user: `{ id, login, password, forgeToken, forge, api }`, where `forge` is the native API and `api` ours. */
    async createUser(login = uniqueName('user')) {
      const { password, token, api: forge } = await gitea.createUser(login);
      const { id } = await forge.call('GET', '/user');
      return { id, login, password, forgeToken: token, forge, api: await site.asUser({ id }) };
    },

    /** A private forge organisation with an owner of its own: `{ id, slug, path, owner, addMember }`. */
    async createOrg(slug = uniqueName('org')) {
      const owner = await site.createUser();
      const { id } = await gitea.api.call('POST', `/admin/users/${owner.login}/orgs`, {
        username: slug,
        visibility: 'private',
      });
      const addMember = async () => {
        const member = await site.createUser();
        const team = { name: uniqueName('team'), permission: 'read', units: ['repo.code'] };
        const { id: teamId } = await gitea.api.call('POST', `/orgs/${slug}/teams`, team);
        await gitea.api.call('PUT', `/teams/${teamId}/members/${member.login}`);
        return { ...member, teamId };
      };
      return { id, slug, path: `/orgs/${slug}`, owner, addMember };
    },

    /** Has Gitea send its events to this site until the test ends. Wait for their effect with `eventually` (intake.ts). */
    async hearForge(t) {
      const hook = [services.forge, services.keyring, intakeUrlOf(services.settings)];
      await registerHook(...hook);
      t.teardown(() => removeHook(...hook));
    },

    /** Runs every queued job that is due on the test's clock, and those that they add, and waits for them. */
    runDueJobs: () => server.runDueJobs(),
    /** Runs a scheduled job once and gives its result. No scheduler runs by itself in a test's site. */
    runCronJob: (name) =>
      CRON_JOBS.find((job) => job.name === name).run(services, { signal: new AbortController().signal }),

    async stop() {
      await server.stop();
      await services.db.close();
    },
  };
  return site;
}

/**
 * For a test file: one Gitea, and a control plane on each database. `onBoth(title, async (t, site) => ...)` declares a
 * serial test for each; `onSqlite` is for a test in which the database plays no part. Options go to `startSite`.
 *
 *     const { onBoth } = await withSites(ava);
 */
export async function withSites(ava, options = {}) {
  const { test } = await needingPrograms(ava, GITEA, MYSQL);
  const started = [];
  const lazily = (start) => {
    let running;
    return () => (running ??= start().then((server) => (started.unshift(server), server)));
  };
  const gitea = lazily(() =>
    startGitea({ isQuick: true, ...options.gitea, settings: { ...ALLOWING_INTAKE, ...options.gitea?.settings } }),
  );
  const mysql = lazily(startMysql);
  const sqliteSite = lazily(async () => startSite(await gitea(), options));
  const mysqlSite = lazily(async () => {
    const env = { ...options.env, FORGEWARD_DATABASE_URL: (await mysql()).migratedUrl };
    return startSite(await gitea(), { ...options, env });
  });
  test.after.always(async () => {
    for (const server of started) await server.stop();
  });

  const onSqlite = (title, run) => test.serial(title, async (t) => run(t, await sqliteSite()));
  const onMysql = (title, run) => test.serial(`${title} (MySQL)`, async (t) => run(t, await mysqlSite()));
  const onBoth = (title, run) => [onSqlite, onMysql].forEach((declare) => declare(title, run));
  return { test, gitea, mysql, onSqlite, onMysql, onBoth };
}
