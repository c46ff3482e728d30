import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import test from 'ava';
import { download } from '../../plugin/host/download.ts';

async function serve(t, answer) {
  const server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

test('a download that stalls ends at its time, also after a garbage collection', async (t) => {
  setFlagsFromString('--expose-gc');
  const url = await serve(t, (_, response) => response.write('start', () => runInNewContext('gc')()));
  const options = { maxBytes: 2 ** 20, timeoutMs: 2000, signal: new AbortController().signal };
  await t.throwsAsync(text(download(url, options)), { message: 'it took more than 2 s' });
});

test('a download ends at its size, though no length was announced', async (t) => {
  const url = await serve(t, (_, response) => response.write(Buffer.alloc(2 ** 20 + 1)));
  await t.throwsAsync(text(download(url, { maxBytes: 2 ** 20, timeoutMs: 60_000 })), {
    message: 'it is larger than 1 MiB',
  });
});
