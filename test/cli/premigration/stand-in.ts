import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { PROJECT_ROOT, run } from '../../support/run.ts';
import { scratchFolder } from '../../support/scratch.ts';

export const SCRIPT = join(PROJECT_ROOT, 'cli', 'premigration-check.sh');
export const MB = 1024 * 1024;
export const TOKEN = ['stand', 'in', 'pass', process.pid].join('-');
/** Stands where a platform's answer holds a secret. */
export const PRIVATE_VALUE = 'only-in-a-response-body';

export const times = (count, make?) => Array.from({ length: count }, (_, index) => (make ? make(index) : {}));
export const refusal = (status, headers = {}) => ({ status, headers, body: { message: PRIVATE_VALUE } });

/** One page of a list, with the number of the next if there is one. */
export function pageOf(items, url, defaultSize) {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? defaultSize), 100);
  const page = Number(url.searchParams.get('page') ?? 1);
  return { body: items.slice((page - 1) * size, page * size), next: page * size < items.length ? page + 1 : undefined };
}

/** Serves `answer(url, headers)` on loopback. `intercept(url, attempt)` may answer in its place. */
export async function serve(answer, { intercept = () => undefined, delayMs = 0 } = {}) {
  const requests = [];
  const load = { now: 0, peak: 0 };
  const respond = async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    requests.push({ method: request.method, url });
    const attempt = requests.filter((earlier) => earlier.url.href === url.href).length;
    load.peak = Math.max(load.peak, ++load.now);
    if (delayMs) await setTimeout(delayMs);
    const { status = 200, headers = {}, body = '', cutShort } = intercept(url, attempt) ?? answer(url, request.headers);
    load.now--;
    response.writeHead(status, headers);
    const content = typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
    if (cutShort) response.write(content, () => response.destroy());
    else response.end(content);
  };
  const server = createServer((request, response) => void respond(request, response));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, requests, load, close: () => server.close() };
}

/** Runs the script with every platform pointed at `server`. Its pauses are recorded in `waits`, not slept. */
export async function runScript(server, args, env = {}) {
  const folder = scratchFolder();
  const log = join(folder, 'waits');
  writeFileSync(join(folder, 'sleep'), `#!/bin/sh\necho "$1" >>'${log}'\n`, { mode: 0o755 });
  const result = await run('bash', [SCRIPT, ...args], {
    env: {
      PATH: `${folder}:${process.env.PATH}`,
      no_proxy: '*',
      GITHUB_API_URL: server.url,
      GITLAB_URL: server.url,
      AZURE_DEVOPS_URL: server.url,
      GITHUB_TOKEN: TOKEN,
      GITLAB_TOKEN: TOKEN,
      AZURE_DEVOPS_TOKEN: TOKEN,
      ...env,
    },
  });
  if (result.output.includes(TOKEN)) throw new Error('The token was printed');
  if (result.output.includes(PRIVATE_VALUE)) throw new Error('A response body was printed');
  if (server.requests.some(({ method }) => method !== 'GET')) throw new Error('A request was not a GET');
  const waits = existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').map(Number) : [];
  return { ...result, waits };
}

/** Runs in JSON mode. `found` has each finding's level and first sentence, without the threshold. */
export async function check(server, platform, target, env = {}) {
  const result = await runScript(server, ['--json', platform, target], env);
  if (result.code === 1) throw new Error(result.output);
  const report = JSON.parse(result.stdout);
  const brief = (message) => message.split('. ')[0].replace(/ \((warning|blocker) from [^)]*\)/, '');
  return { ...result, report, found: report.findings.map(({ level, message }) => `${level} ${brief(message)}`) };
}
