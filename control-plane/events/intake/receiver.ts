// The intake's HTTP side, which the server and its stand-in share.
import { isUtf8 } from 'node:buffer';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { verify } from '@octokit/webhooks-methods';
import { subjectOf } from '../../../plugin/events/payloads.ts';
import { identifyEvent } from '../../../plugin/events/system-hook.ts';
import { SECOND_MS } from '../../platform/core/clock.ts';
import type { Keyring } from '../../platform/core/keyring.ts';
import { Connections } from '../../platform/http/connections.ts';
import { EVENTS_PATH, hookSecretOf, INTAKE_GREETING } from './address.ts';
import { relayRequest, relayTunnel } from './relay.ts';
import type { Arrival } from './service.ts';

const MAX_BODY_BYTES = 25 * 1024 * 1024;
const STOP_MS = 5 * SECOND_MS;

/** The forge shows the text in its hook's history. */
export type Answer = [status: number, text: string];
const UNSIGNED: Answer = [401, 'The signature is missing or wrong. Run "forgeward install" again.'];

export interface Receiving {
  keyring: Keyring;
  intakeUrl: string;
  /** The operator's own proxy for the forge's webhooks. */
  proxy?: string;
  take(arrival: Arrival): Promise<Answer>;
  onTooLarge?(): void;
  /** For a request that is no event. */
  answerOther?(request: IncomingMessage): Answer | undefined;
}

export function createReceiver(receiving: Receiving): { server: Server; stop(): Promise<void> } {
  const { proxy, intakeUrl } = receiving;
  const own = new URL(intakeUrl);
  const isForProxy = (url: string): boolean =>
    Boolean(proxy) && URL.canParse(url) && new URL(url).hostname !== own.hostname;
  const server = createServer({ requestTimeout: 60 * SECOND_MS });
  const connections = new Connections(server);
  server.on('request', (request, response) => {
    connections.track(request.socket, response);
    // The forge would lose an event that it sent on an idle connection just as we closed that.
    response.shouldKeepAlive = false;
    const url = request.url ?? '';
    if (isForProxy(url)) return relayRequest(proxy!, request, response);
    void receive(receiving, request, url.startsWith(`${own.origin}/`) ? url.slice(own.origin.length) : url)
      .catch((): Answer => [503, 'The event could not be stored.'])
      .then(([status, text]) => {
        if (status === 503) response.setHeader('retry-after', '5');
        response.writeHead(status, { 'content-type': 'text/plain' }).end(`${text}\n`);
      });
  });
  server.on('connect', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    if (!isForProxy(`https://${request.url}`)) return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    connections.markBusy(socket);
    relayTunnel(proxy!, request, socket, head);
  });
  return { server, stop: () => connections.stop(STOP_MS) };
}

async function receive(receiving: Receiving, request: IncomingMessage, path: string): Promise<Answer> {
  const { method, headers } = request;
  if (method !== 'POST' || !path.startsWith(EVENTS_PATH))
    return receiving.answerOther?.(request) ?? [404, INTAKE_GREETING];
  const secret = secretFor(receiving.keyring, path.slice(EVENTS_PATH.length));
  const signature = headers['x-hub-signature-256'];
  if (!secret || typeof signature !== 'string' || !/^sha256=[\da-f]{64}$/.test(signature)) return UNSIGNED;

  const bytes = await readBody(request);
  if (!bytes) {
    receiving.onTooLarge?.();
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
  return receiving.take({ ...identity, ...subject, body });
}

function secretFor(keyring: Keyring, keyId: string): string | undefined {
  return keyring.has(keyId) ? hookSecretOf(keyring, keyId).secret : undefined;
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
