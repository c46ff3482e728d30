import { isUtf8 } from 'node:buffer';
import { createServer, type IncomingMessage } from 'node:http';
import { verify } from '@octokit/webhooks-methods';
import { subjectOf } from '../../plugin/events/payloads.ts';
import { identifyEvent } from '../../plugin/events/system-hook.ts';
import { SECOND_MS } from '../core/clock.ts';
import { listen } from '../core/listen.ts';
import { outageProblem } from '../http/outage.ts';
import { Connections } from '../listener/connections.ts';
import type { Services } from '../services.ts';
import { EVENTS_PATH, hookSecretOf, INTAKE_GREETING } from './address.ts';
import { Inbox } from './inbox.ts';
import type { Announcer } from './listeners.ts';

const MAX_BODY_BYTES = 25 * 1024 * 1024;
const STOP_MS = 5 * SECOND_MS;
/** The forge keeps an idle connection for ever, and would lose an event that it sent just as we closed one. */
const SERVER_OPTIONS = { keepAliveTimeout: 0, requestTimeout: 60 * SECOND_MS, keepAlive: true };

/** The forge shows the text in its hook's history. */
type Answer = [status: number, text: string];
const UNSIGNED: Answer = [401, 'The signature is missing or wrong. Run "forgeward install" again.'];
const TAKEN = {
  stored: [202, 'Stored.'],
  known: [200, 'Already stored.'],
  waiting: [202, 'Kept on disk until the database is back.'],
} satisfies Record<string, Answer>;

/** A listener of its own, since the forge lets every user's hooks reach whatever shares its address. */
export async function startIntake(services: Services, announcer: Announcer): Promise<() => Promise<void>> {
  const { settings, log } = services;
  if (!settings.FORGEWARD_INTAKE_LISTEN) return async () => {};
  const inbox = new Inbox(services, announcer);
  const server = createServer(SERVER_OPTIONS);
  const connections = new Connections(server);
  server.on('request', (request, response) => {
    connections.track(request.socket, response);
    void receive(services, inbox, request)
      .catch((err: unknown): Answer => {
        log.warn({ err }, 'could not store an event of the forge');
        response.setHeader('retry-after', '5');
        return [503, `The event could not be stored. ${outageProblem(err)?.message ?? ''}`.trim()];
      })
      .then(([status, text]) => response.writeHead(status, { 'content-type': 'text/plain' }).end(`${text}\n`));
  });
  await inbox.start();
  try {
    await listen(server, settings.FORGEWARD_INTAKE_LISTEN, 'FORGEWARD_INTAKE_LISTEN');
  } catch (error) {
    await inbox.stop();
    throw error;
  }
  return async () => {
    await connections.stop(STOP_MS);
    await inbox.stop();
  };
}

async function receive(services: Services, inbox: Inbox, request: IncomingMessage): Promise<Answer> {
  const { method, url = '', headers } = request;
  if (method !== 'POST' || !url.startsWith(EVENTS_PATH)) return [404, INTAKE_GREETING];
  const secret = secretFor(services, url.slice(EVENTS_PATH.length));
  const signature = headers['x-hub-signature-256'];
  if (!secret || typeof signature !== 'string' || !/^sha256=[\da-f]{64}$/.test(signature)) return UNSIGNED;

  const bytes = await readBody(request);
  if (!bytes) {
    services.log.warn('an event of the forge was too large to take');
    return [413, `An event is at most ${MAX_BODY_BYTES} bytes.`];
  }
  // The library takes text, and only UTF-8 gives the same bytes back.
  if (bytes.length === 0 || !isUtf8(bytes)) return [400, 'The body is not JSON in UTF-8.'];
  const body = bytes.toString();
  if (!(await verify(secret, body, signature))) return UNSIGNED;

  const identity = identifyEvent(headers);
  if (!identity) return [400, 'The headers that name the event and its delivery are missing.'];
  const subject = subjectOf(body);
  if (!subject) return [400, 'The body is not a JSON payload of the forge.'];
  return TAKEN[await inbox.take({ ...identity, ...subject, body })];
}

function secretFor({ keyring }: Services, keyId: string): string | undefined {
  try {
    return hookSecretOf(keyring, keyId).secret;
  } catch {
    return undefined;
  }
}

async function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  return size <= MAX_BODY_BYTES ? Buffer.concat(chunks) : undefined;
}
