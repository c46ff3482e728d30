import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Services } from '../services.ts';
import type { Answer } from './interceptor.ts';

const SCRIPT_NAME = 'premigration-check.sh';
const SCRIPT = new URL(`../../../cli/${SCRIPT_NAME}`, import.meta.url);
const PROBE_MS = 3000;

export const HEALTH_PATH = '/_app/healthz';
export const READINESS_PATH = '/_app/readyz';

function answer(status: number, type: string, body: string): Answer {
  const headers = { 'content-type': type, 'content-length': Buffer.byteLength(body), 'cache-control': 'no-store' };
  return { status, headers: { ...headers, 'x-content-type-options': 'nosniff' }, body };
}

export const textAnswer = (status: number, text: string): Answer => answer(status, 'text/plain; charset=utf-8', text);
const jsonAnswer = (status: number, body: object): Answer => answer(status, 'application/json', JSON.stringify(body));

function outcomeOf(probe: Promise<unknown>): Promise<string> {
  const late = sleep(PROBE_MS, 'unavailable', { ref: false });
  return Promise.race([probe.then(() => 'ok').catch(() => 'unavailable'), late]);
}

async function readiness({ db, forge }: Services): Promise<Answer> {
  const outcomes = await Promise.all([db.sequelize.authenticate(), forge.call('GET', '/user')].map(outcomeOf));
  const isReady = outcomes.every((outcome) => outcome === 'ok');
  const checks = { database: outcomes[0], forge: outcomes[1] };
  return jsonAnswer(isReady ? 200 : 503, { status: isReady ? 'ok' : 'unavailable', checks });
}

async function checksumLine(): Promise<string> {
  const hash = createHash('sha256').update(await readFile(SCRIPT));
  return `${hash.digest('hex')}  ${SCRIPT_NAME}\n`;
}

/** What the listener answers by itself, by path, to anyone. */
export function plainPages(services: Services): Map<string, () => Promise<Answer>> {
  // Callers share a probe, so that a flood of them is no load on the database or the forge.
  let probe: Promise<Answer> | undefined;
  return new Map<string, () => Promise<Answer>>([
    [HEALTH_PATH, () => Promise.resolve(jsonAnswer(200, { status: 'ok', service: 'forgeward' }))],
    [READINESS_PATH, () => (probe ??= readiness(services).finally(() => (probe = undefined)))],
    [`/_app/${SCRIPT_NAME}`, async () => textAnswer(200, await readFile(SCRIPT, 'utf8'))],
    [`/_app/${SCRIPT_NAME}.sha256`, async () => textAnswer(200, await checksumLine())],
  ]);
}
