import ava from 'ava';
import fc from 'fast-check';
import { Redis } from 'ioredis';
import { loadSettings } from '../../../../cli/settings.ts';
import { requestCounter } from '../../../../control-plane/platform/rate-limits/counter.ts';
import { WINDOW_MS, Windows } from '../../../../control-plane/platform/rate-limits/windows.ts';
import { loopbackCertificate } from '../../../support/certificate.ts';
import { eventually } from '../../../support/intake.ts';
import { reservePort } from '../../../support/ports.ts';
import { needingPrograms } from '../../../support/programs.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { startServe } from '../../../support/serve.ts';
import { testClock } from '../../../support/site.ts';
import { startValkey, VALKEY } from '../../../support/valkey.ts';
import { listenerBefore } from '../listener/echo.ts';

const { test } = await needingPrograms(ava, VALKEY);

const PATH = '/_app/api/v1/nothing';
const newPassword = () => `${crypto.randomUUID()}/@:%`;

async function ownValkey(t, options) {
  const valkey = await startValkey(options);
  t.teardown(() => valkey.stop());
  return valkey;
}

/** A listener that allows an address ten requests. `left()` makes one, and gives what is left or 'refused'. */
async function limited(t, url, sharedDir = scratchFolder()) {
  const env = { FORGEWARD_VALKEY_URL: url, FORGEWARD_SHARED_DIR: sharedDir, FORGEWARD_READS_PER_MINUTE: '10' };
  const listener = await listenerBefore(t, { env });
  const left = async () => {
    const { status, headers } = await listener.send(PATH);
    return status === 429 ? 'refused' : Number(/;r=(\d+)/.exec(headers.ratelimit)[1]);
  };
  const until = (isUp) => eventually(() => requestCounter(listener.services).isValkeyUp === isUp);
  return { ...listener, left, until };
}

async function limitedPair(t, url) {
  const sharedDir = scratchFolder();
  const pair = [await limited(t, url, sharedDir), await limited(t, url, sharedDir)];
  for (const each of pair) await each.until(true);
  return pair;
}

test.serial('requests that race on two replicas get exactly the limit, and Valkey learns no address', async (t) => {
  const { url } = await ownValkey(t, { password: newPassword() });
  const pair = await limitedPair(t, `${url}/3`);
  const answers = await Promise.all(Array.from({ length: 30 }, (_, index) => pair[index % 2].left()));
  t.is(answers.filter((left) => left !== 'refused').length, 10);
  t.is(await (await limited(t, `${url}/3`)).left(), 9, 'another site has its own count');

  const client = new Redis(`${url}/3`);
  t.teardown(() => client.disconnect());
  const keys = await client.keys('*');
  t.is(keys.length, 3);
  for (const key of keys) {
    t.regex(key, /^forgeward:limit:(probe|[0-9a-f]{8}\.[0-9a-f]{32})$/);
    t.true((await client.pttl(key)) > 0);
  }
});

for (const [fault, begin, end] of [
  ['stops', 'stop', 'start'],
  ['hangs', 'freeze', 'thaw'],
]) {
  test.serial(`when Valkey ${fault}, each replica counts on from the shared count, until it is back`, async (t) => {
    const valkey = await ownValkey(t);
    const [a, b] = await limitedPair(t, valkey.url);
    t.deepEqual([await a.left(), await b.left(), await a.left(), await b.left()], [9, 8, 7, 6]);

    await valkey[begin]();
    for (const expected of [5, 4, 3, 2, 1, 0, 'refused']) t.is(await b.left(), expected);
    await a.until(false);

    await valkey[end]();
    await Promise.all([a.until(true), b.until(true)]);
    t.is(await b.left(), 'refused', 'what was used meanwhile is not given again');
    const writes = [await a.send(PATH, { method: 'POST' }), await b.send(PATH, { method: 'POST' })];
    t.deepEqual(
      writes.map(({ headers }) => /;r=(\d+)/.exec(headers.ratelimit)[1]),
      ['59', '58'],
    );
    t.regex(b.logLines.join(''), /cannot use Valkey[^]*can use Valkey again/);
  });
}

test.serial('a Valkey that is absent, full or refuses the password is named in the log, without it', async (t) => {
  const [password, wrong] = [newPassword(), crypto.randomUUID()];
  const valkey = await ownValkey(t, { password });
  const refused = await limited(t, valkey.url.replace(encodeURIComponent(password), wrong));
  t.is(await refused.left(), 9);
  t.regex(refused.logLines.join(''), /it refused the user or the password/);
  t.false(refused.logLines.join('').includes(wrong));

  await valkey.stop();
  const early = await limited(t, valkey.url);
  t.is(await early.left(), 9);
  await valkey.start();
  await early.until(true);

  const client = new Redis(valkey.url);
  await client.config('SET', 'maxmemory', '1');
  client.disconnect();
  await early.until(false);
  t.regex(early.logLines.join(''), /nothing listens there[^]*out of memory/);
  t.false(early.logLines.join('').includes(password.slice(0, 8)));
});

test.serial('rediss:// counts over TLS, and only with a certificate that is trusted', async (t) => {
  const certificate = await loopbackCertificate();
  const { url } = await ownValkey(t, { certificate });
  t.regex((await limited(t, url)).logLines.join(''), /its certificate is not trusted/);

  const listen = `127.0.0.1:${await reservePort()}`;
  const env = { FORGEWARD_LISTEN: listen, FORGEWARD_VALKEY_URL: url, NODE_EXTRA_CA_CERTS: certificate.certPath };
  const serve = await startServe(t, scratchFolder(), env);
  const client = new Redis(url, { tls: { ca: certificate.cert } });
  t.teardown(() => client.disconnect());
  await eventually(async () => (await fetch(`http://${listen}${PATH}`)) && (await client.dbsize()) === 2);
  t.is(await serve.stop(), 0);
});

ava('a bad Valkey address is refused without being repeated', (t) => {
  for (const url of ['cache:6379', 'http://cache', 'redis://:a/b@cache', 'redis://:100%@cache', 'redis://cache/x']) {
    const { message } = t.throws(() => loadSettings(scratchFolder(), { FORGEWARD_VALKEY_URL: url }));
    t.regex(message, /^FORGEWARD_VALKEY_URL: expected redis:/);
    t.false(message.includes('cache'));
  }
});

ava('a count in memory holds until its window ends and no longer, whatever was adopted', (t) => {
  const adopted = fc.option(fc.record({ count: fc.nat(50), leftMs: fc.nat(WINDOW_MS) }));
  const step = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.nat(WINDOW_MS / 2), adopted);
  const property = fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
    const clock = testClock(new Date(0));
    const windows = new Windows(clock);
    const model = {};
    for (const [key, waitMs, shared] of steps) {
      clock.advance(waitMs);
      const nowMs = clock.now().getTime();
      const open = model[key]?.endsAtMs > nowMs ? model[key] : { count: 0, endsAtMs: nowMs + WINDOW_MS };
      model[key] = { ...open, count: open.count + 1 };
      t.deepEqual(windows.count(key), model[key]);
      if (shared) windows.adopt(key, (model[key] = { count: shared.count, endsAtMs: nowMs + shared.leftMs }));
    }
  });
  fc.assert(property, { seed: 12 });
});
