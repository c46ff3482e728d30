import { type Answer, plainAnswer, textAnswer } from '../../platform/http/interceptor.ts';
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { isStopping, readiness } from '../monitoring/readiness.ts';
import type { Services } from '../../platform/services.ts';

const SCRIPT_NAME = 'premigration-check.sh';
const SCRIPT = new URL(`../../../../cli/${SCRIPT_NAME}`, import.meta.url);

export const HEALTH_PATH = '/_app/healthz';
export const READINESS_PATH = '/_app/readyz';

const jsonAnswer = (status: number, body: object): Answer =>
  plainAnswer(status, 'application/json', JSON.stringify(body));

function healthAnswer(services: Services): Answer {
  const [code, status] = isStopping(services) ? [503, 'stopping'] : [200, 'ok'];
  return jsonAnswer(code, { status, service: 'forgeward' });
}

async function readinessAnswer(services: Services): Promise<Answer> {
  const body = await readiness(services);
  return jsonAnswer(body.status === 'ok' || body.status === 'degraded' ? 200 : 503, body);
}

async function checksumLine(): Promise<string> {
  const hash = createHash('sha256').update(await readFile(SCRIPT));
  return `${hash.digest('hex')}  ${SCRIPT_NAME}\n`;
}

/** What the listener answers by itself, by path, to anyone. */
export function plainPages(services: Services): Map<string, () => Promise<Answer>> {
  return new Map<string, () => Promise<Answer>>([
    [HEALTH_PATH, () => Promise.resolve(healthAnswer(services))],
    [READINESS_PATH, () => readinessAnswer(services)],
    [`/_app/${SCRIPT_NAME}`, async () => textAnswer(200, await readFile(SCRIPT, 'utf8'))],
    [`/_app/${SCRIPT_NAME}.sha256`, async () => textAnswer(200, await checksumLine())],
  ]);
}
