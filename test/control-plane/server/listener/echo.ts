import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import { loadSettings } from '../../../../cli/settings.ts';
import { createLog } from '../../../../control-plane/platform/core/log.ts';
import { startServer } from '../../../../control-plane/server/server.ts';
import { openServices } from '../../../../control-plane/server/open-services.ts';
import { reservePort } from '../../../support/ports.ts';
import { scratchFolder } from '../../../support/scratch.ts';

async function echo(request, response) {
  const { method, url, headers } = request;
  const body = await text(request);
  response.setHeader('content-type', 'application/json').end(JSON.stringify({ method, url, headers, body }));
}

/** A listener before a loopback server that stands in for the forge, and by default answers with what it was sent. */
export async function listenerBefore(t, { handler = echo, env = {}, features = [] } = {}) {
  const seen = [];
  const upstream = createServer((request, response) => {
    seen.push(request.url);
    void handler(request, response);
  });
  await once(upstream.listen(0, '127.0.0.1'), 'listening');
  const stopUpstream = () => upstream.close().closeAllConnections();
  const port = await reservePort();
  const home = scratchFolder();
  const FORGEWARD_FORGE_URL = `http://127.0.0.1:${upstream.address().port}`;
  const settings = loadSettings(home, { FORGEWARD_LISTEN: `127.0.0.1:${port}`, FORGEWARD_FORGE_URL, ...env }).server;
  const logLines = [];
  const services = await openServices(home, settings, {
    log: createLog('debug', { write: (line) => logLines.push(line) }),
  });
  const server = await startServer(services, features);
  t.teardown(async () => {
    stopUpstream();
    await server.stop();
    await services.db.close();
  });

  /** Sends the path exactly as given. */
  const open = (path, options) => httpRequest({ host: '127.0.0.1', port, path, agent: false, ...options });
  const send = async (path, { body, ...options } = {}) => {
    const response = await new Promise((resolve, reject) =>
      open(path, options).on('response', resolve).on('error', reject).end(body),
    );
    const content = await text(response);
    const isJson = /json/.test(response.headers['content-type']);
    return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(content) : content };
  };
  return { open, send, seen, server, services, upstream, stopUpstream, logLines };
}
