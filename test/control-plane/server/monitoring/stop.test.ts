import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import test from 'ava';
import { eventually } from '../../../support/intake.ts';
import { reservePort } from '../../../support/ports.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { startServe } from '../../../support/serve.ts';

/** `forgeward serve` before a stand-in for the forge, which answers with the body that it was sent. */
async function serving(t, drainSeconds) {
  const forge = createServer((request, response) => void text(request).then((body) => response.end(body || '{}')));
  await once(forge.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => forge.close().closeAllConnections());
  const address = `127.0.0.1:${await reservePort()}`;
  const serve = await startServe(t, scratchFolder(), {
    FORGEWARD_LISTEN: address,
    FORGEWARD_FORGE_URL: `http://127.0.0.1:${forge.address().port}`,
    FORGEWARD_FORGE_TOKEN: 'service',
    FORGEWARD_DRAIN_SECONDS: String(drainSeconds),
    FORGEWARD_STOP_SECONDS: '3600',
  });
  const open = (path, method = 'GET') => httpRequest(`http://${address}${path}`, { method, agent: false });
  const statusOf = (path) =>
    once(open(path).end(), 'response').then(
      ([response]) => response.resume().statusCode,
      ({ code }) => code,
    );
  return { ...serve, forge, open, statusOf };
}

test('on SIGTERM the probes fail first, while new requests are still served', async (t) => {
  const { stop, statusOf } = await serving(t, 3600);
  await eventually(async () => (await statusOf('/_app/readyz')) === 200);
  void stop();
  await eventually(async () => (await statusOf('/_app/readyz')) === 503);
  t.is(await statusOf('/_app/healthz'), 503);
  t.is(await statusOf('/acme/app.git/info/refs'), 200);
  t.not(await stop(), 0, 'a second signal ends it at once');
});

test('then the port closes, and a push that is under way finishes', async (t) => {
  const { stop, statusOf, open, forge } = await serving(t, 1);
  const push = open('/acme/app.git/git-receive-pack', 'POST');
  push.write('first ');
  await eventually(async () => (await once(forge, 'request'))[0].method === 'POST');

  const stopped = stop();
  await eventually(async () => (await statusOf('/_app/healthz')) === 'ECONNREFUSED');
  const [answer] = await once(push.end('last'), 'response');
  t.is(await text(answer), 'first last');
  t.is(await stopped, 0);
});
