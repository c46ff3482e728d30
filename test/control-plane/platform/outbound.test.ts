import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import test from 'ava';
import fc from 'fast-check';
import { addressRule, isPublicAddress } from '../../../control-plane/platform/outbound/address-rule.ts';
import { outboundRequest } from '../../../control-plane/platform/outbound/request.ts';
import { loopbackCertificate } from '../../support/certificate.ts';
import { run } from '../../support/run.ts';

const allowing = (...ranges) => ({ settings: { FORGEWARD_OUTBOUND_ALLOW: ranges } });
const loopback = allowing('127.0.0.0/8');

async function receiver(t, handle, server = createServer()) {
  const seen = { connections: 0 };
  server.on('request', handle).on('connection', () => seen.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { seen, port, url: `http://127.0.0.1:${port}/` };
}

test('only addresses of the open internet are public', (t) => {
  const closed = `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.31.0.1 192.0.0.8 192.0.2.1 192.168.0.1 198.18.0.1
    224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::a00:1 fe80::1 fec0::1 fd00::1 ff02::1 2001:db8::1 2001::1 2002:a00:1::
    64:ff9b:1::1 nonsense`;
  t.deepEqual(closed.split(/\s+/).filter(isPublicAddress), []);
  t.true(['11.0.0.1', '172.32.0.1', '2600::1'].every(isPublicAddress));
});

test('an IPv4 address is judged alike inside an IPv6 one', (t) => {
  const alike = (v4) => ['::ffff:', '64:ff9b::'].every((to) => isPublicAddress(to + v4) === isPublicAddress(v4));
  t.false(fc.check(fc.property(fc.ipV4(), alike), { seed: 1, numRuns: 1000 }).failed);
});

test("the operator's ranges open just those addresses", (t) => {
  const addresses = ['10.1.0.9', '::ffff:10.1.0.9', '10.2.0.9', '11.0.0.1'];
  t.deepEqual(addresses.map(addressRule(['10.1.0.0/16'])), [true, true, false, true]);
  t.deepEqual(addresses.map(addressRule(['10.1.0.0/16'], { listedOnly: true })), [true, true, false, false]);
});

test('a loopback receiver gets no connection until its range is listed, however it is spelt', async (t) => {
  const { seen, port } = await receiver(t, (request, response) => request.pipe(response));
  const urls = ['127.0.0.1', 'localhost', '2130706433'].map((host) => `http://${host}:${port}/`);
  for (const url of [...urls, `http://[::ffff:127.0.0.1]:${port}/`, `ftp://127.0.0.1:${port}/`]) {
    t.like(await t.throwsAsync(outboundRequest(allowing(), url)), { reason: 'refused' }, url);
  }
  t.is(seen.connections, 0);
  for (const url of urls) {
    t.is(String((await outboundRequest(loopback, url, { method: 'POST', body: 'hi', requireTls: true })).body), 'hi');
  }
});

test('a redirect is given back, a long body is cut, and a stalled one ends', async (t) => {
  const { url } = await receiver(t, (request, response) => {
    if (request.url === '/moved') response.writeHead(302, { location: '/' }).end();
    else response.write('x'.repeat(100));
  });
  t.like(await outboundRequest(loopback, `${url}moved`), { status: 302, isTruncated: false });
  t.like(await outboundRequest(loopback, url, { maxBytes: 3 }), { body: Buffer.from('xxx'), isTruncated: true });
  t.like(await t.throwsAsync(outboundRequest(loopback, url, { timeoutMs: 50 })), { reason: 'timeout' });
});

test('a private authority is trusted only through NODE_EXTRA_CA_CERTS', async (t) => {
  const { key, cert, certPath } = await loopbackCertificate();
  const { port } = await receiver(t, (_request, response) => response.end('trusted'), createTlsServer({ key, cert }));
  const url = `https://127.0.0.1:${port}/`;
  await t.throwsAsync(outboundRequest(loopback, url), { message: /self.signed certificate/ });

  const module = new URL('../../../control-plane/platform/outbound/request.js', import.meta.url);
  const script = `const { outboundRequest } = await import('${module.href}');
    console.log(String((await outboundRequest(${JSON.stringify(loopback)}, '${url}')).body));`;
  const env = { NODE_EXTRA_CA_CERTS: certPath };
  t.is((await run(process.execPath, ['--input-type=module', '-e', script], { env })).output, 'trusted\n');
});
