// The forge has one setting for its webhooks' proxy. Where the intake has taken it, it passes on what was meant for the
// operator's own.
import { type ClientRequest, type IncomingMessage, request as httpRequest, type ServerResponse } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { type Duplex, pipeline } from 'node:stream';

const IDLE_MS = 120_000;

function ask(proxy: string, { method, url: path, headers }: IncomingMessage): ClientRequest {
  const send = proxy.startsWith('https:') ? httpsRequest : httpRequest;
  const options = { method, path, headers, agent: false, timeout: IDLE_MS, servername: new URL(proxy).hostname };
  const onward = send(proxy, options);
  return onward.on('timeout', () => onward.destroy());
}

export function relayRequest(proxy: string, request: IncomingMessage, response: ServerResponse): void {
  const onward = ask(proxy, request);
  onward.on('error', () => response.destroy());
  onward.on('response', (answer) => {
    pipeline(answer, response.writeHead(answer.statusCode!, { ...answer.headers, connection: 'close' }), () => {});
  });
  pipeline(request, onward, () => {});
}

export function relayTunnel(proxy: string, request: IncomingMessage, socket: Duplex, head: Buffer): void {
  const onward = ask(proxy, request);
  onward.on('error', () => socket.destroy());
  onward.on('connect', ({ statusCode, statusMessage }, far, early) => {
    socket.write(`HTTP/1.1 ${statusCode} ${statusMessage}\r\n\r\n`);
    socket.write(early);
    far.write(head);
    pipeline(socket, far, socket, () => far.destroy());
  });
  onward.end();
}
