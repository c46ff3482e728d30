import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { sign } from '@octokit/webhooks-methods';
import { hookSecretOf } from '../../control-plane/events/intake/address.ts';
import { hookUrlOf } from '../../control-plane/events/intake/registration.ts';
import { mustRun, run } from '../support/run.ts';
import { sampleToken, TOKEN_RULE } from '../support/samples.ts';
import { PACKAGE_PATH } from './stage.ts';

export const OK = 'ok';
/** No answer: nothing listens, or the connection broke. */
export const CUT = 'cut';
/** A 503 for a push's second request, whose text git does not show. */
export const REFUSED_MIDWAY = 'refused midway';
export const ALL_OK = { write: OK, read: OK, event: OK, download: OK, cleanPush: OK, leak: OK };

const PAUSE_MS = { write: 50, read: 50, event: 50, download: 50, cleanPush: 600, leak: 600 };
/** A use also rests this many times as long as it took, so that a busy machine can still work off a backlog. */
const REST = 8;

/** `OK` for the wanted status, the reason given by a 503 with Retry-After, and otherwise what is wrong. */
function outcomeOf({ status, headers, body }, wanted) {
  if (status === wanted) return OK;
  const isClear = status === 503 && Number(headers.get('retry-after')) > 0;
  if (isClear && body.code === 'unavailable') return body.detail;
  return isClear && typeof body === 'string' ? body.trim() : `unexpected ${status} ${JSON.stringify(body)}`;
}

async function send(url, options) {
  const response = await fetch(url, options);
  const isJson = response.headers.get('content-type')?.includes('json');
  return {
    status: response.status,
    headers: response.headers,
    body: await (isJson ? response.json() : response.text()),
  };
}

function failureOfPush({ output }) {
  if (/RPC failed; HTTP 503/.test(output)) return REFUSED_MIDWAY;
  if (/returned error: 503/.test(output)) return /^remote: (.*\S)/m.exec(output)?.[1] ?? output;
  return /Failed to connect|Empty reply|reset by peer|hung up unexpectedly/.test(output) ? CUT : `git: ${output}`;
}

/** One use of each kind. What the site acknowledges is noted in `acknowledged`. */
function usesOf({ gitea, org, keyring, token, checkout }, host, acknowledged) {
  const api = host.withToken(token);
  const remote = gitea.cloneUrl(`${org.slug}/app`).replace(new URL(gitea.url).host, new URL(host.url).host);

  async function push(content) {
    const ref = `refs/heads/${randomUUID()}`;
    const commit = `commit ${ref}\nmark :1\ncommitter T <t@example.com> 1700000000 +0000\ndata 0\n`;
    const input = `${commit}M 644 inline settings.env\ndata ${content.length}\n${content}\n\nget-mark :1\n`;
    const sha = await mustRun('git', ['fast-import', '--quiet'], { cwd: checkout, input });
    return { ref, sha, ...(await run('git', ['push', remote, ref], { cwd: checkout, env: { LC_ALL: 'C' } })) };
  }

  return {
    async write() {
      const answer = await api('POST', `${org.path}/tokens`, { name: 'load', scopes: ['orgs:read'] });
      if (answer.status === 201) acknowledged.tokens.push(answer.body.id);
      return outcomeOf(answer, 201);
    },
    read: async () => outcomeOf(await api('GET', org.path), 200),
    async event() {
      const uuid = randomUUID();
      const body = JSON.stringify({ repository: { id: org.repoId, owner: { id: org.id } } });
      const signature = await sign(hookSecretOf(keyring).secret, body);
      const headers = { 'x-gitea-event': 'issues', 'x-gitea-delivery': uuid, 'x-hub-signature-256': signature };
      const url = hookUrlOf(keyring, `http://${host.env.FORGEWARD_INTAKE_LISTEN}`);
      const answer = await send(url, { method: 'POST', body, headers });
      if (answer.status === 202) acknowledged.events.push(uuid);
      return outcomeOf(answer, 202);
    },
    async download() {
      const agent = randomUUID();
      const headers = { authorization: `token ${gitea.admin.token}`, 'user-agent': agent };
      const answer = await send(host.url + PACKAGE_PATH, { headers });
      if (answer.status === 200) acknowledged.downloads.push(agent);
      return outcomeOf(answer, 200);
    },
    async cleanPush() {
      const pushed = await push(`NAME=${randomUUID()}\n`);
      if (pushed.code !== 0) return failureOfPush(pushed);
      acknowledged.pushes.push(pushed);
      return OK;
    },
    async leak() {
      const pushed = await push(`TOKEN=${sampleToken()}\n`);
      acknowledged.leaks.push(pushed.ref);
      if (pushed.code === 0) return 'a credential was accepted';
      if (!pushed.output.includes(TOKEN_RULE)) return failureOfPush(pushed);
      (pushed.output.includes('could not record') ? acknowledged.unrecorded : acknowledged.rejections).push(pushed.sha);
      return OK;
    },
  };
}

/**
 * Keeps every kind of use going against a host. `tryAll()` adds one of each now, and gives their outcomes by kind.
 * `stop(allowed)` fails the test for any outcome so far but `OK` and those that `allowed` lists for its kind.
 */
export function startLoad(t, stage, host) {
  const acknowledged = { tokens: [], events: [], downloads: [], pushes: [], leaks: [], rejections: [], unrecorded: [] };
  const uses = usesOf(stage, host, acknowledged);
  const kinds = Object.keys(uses);
  const seen = Object.fromEntries(kinds.map((kind) => [kind, new Set()]));
  const stopping = new AbortController();

  async function attempt(kind) {
    const outcome = await uses[kind]().catch((error) => (error.cause?.code ? CUT : `thrown: ${error.message}`));
    seen[kind].add(outcome);
    return outcome;
  }
  const loops = kinds.map(async (kind) => {
    const { signal } = stopping;
    for (let tookMs = 0; await sleep(PAUSE_MS[kind] + REST * tookMs, true, { signal }).catch(() => false); ) {
      const startedMs = performance.now();
      await attempt(kind);
      tookMs = performance.now() - startedMs;
    }
  });
  t.teardown(() => stopping.abort());

  return {
    acknowledged,
    attempt,
    tryAll: async () => Object.fromEntries(await Promise.all(kinds.map(async (kind) => [kind, await attempt(kind)]))),
    async stop(allowed = {}) {
      stopping.abort();
      await Promise.all(loops);
      for (const kind of kinds) {
        const patterns = [OK, allowed[kind] ?? []].flat();
        const isAllowed = (outcome) => patterns.some((each) => each === outcome || each.test?.(outcome));
        const others = [...seen[kind]].filter((outcome) => !isAllowed(outcome));
        t.deepEqual(others, [], kind);
      }
    },
  };
}
