import { mock } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import test from 'ava';
import { Watchdog } from '../../plugin/host/watchdog.ts';

test.beforeEach(() => mock.timers.enable({ apis: ['setInterval'] }));
test.afterEach.always(() => mock.timers.reset());

async function pass(seconds) {
  for (let half = 0; half < seconds * 2; half++) {
    mock.timers.tick(500);
    await nextTurn();
  }
}

const failing = (code) => () => Promise.reject(Object.assign(new Error(code), { code }));

test.serial('a slow call is never given up while probes are answered or refused', async (t) => {
  for (const probe of [async () => {}, failing('ECONNREFUSED')]) {
    const watchdog = new Watchdog(probe);
    watchdog.watch(() => t.fail('given up'));
    await pass(60);
    t.false(watchdog.isHung);
    watchdog.stop();
  }
});

test.serial('a silent server counts as hung after 8 seconds, until a probe is answered', async (t) => {
  let probe = failing('ETIMEDOUT');
  let givenUp = 0;
  const watchdog = new Watchdog(() => probe());
  watchdog.watch(() => givenUp++);
  await pass(7.5);
  t.deepEqual([watchdog.isHung, givenUp], [false, 0]);
  await pass(20);
  t.deepEqual([watchdog.isHung, givenUp], [true, 1]);
  probe = async () => {};
  await pass(1);
  t.false(watchdog.isHung);
});
