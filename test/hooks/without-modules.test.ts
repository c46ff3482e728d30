// What the hook does by itself because Node's module for it is slow to load.
import { createHmac } from 'node:crypto';
import ava from 'ava';
import fc from 'fast-check';
import { fingerprintOf } from '../../hooks/policy/fingerprint.ts';
import { eventsOf } from '../../hooks/report/events.ts';
import { NOTHING_FOUND } from '../../hooks/report/outcome.ts';
import { needingPrefilter } from '../support/prefilter.ts';

const { test, prefilter } = await needingPrefilter(ava);

ava('a fingerprint is the start of an HMAC-SHA256', (t) => {
  const bytes = fc.uint8Array({ maxLength: 200, size: 'max' }).map((array) => Buffer.from(array));
  for (const [key, value] of fc.sample(fc.tuple(bytes, bytes), { seed: 1, numRuns: 200 })) {
    t.is(
      fingerprintOf(key, value.toString('latin1')),
      createHmac('sha256', key).update(value).digest('hex').slice(0, 32),
    );
  }
});

ava('events have random UUIDs', (t) => {
  const outcome = { ...NOTHING_FOUND, failure: { cause: 'git', detail: '' } };
  const ids = Array.from({ length: 100 }, () => eventsOf(outcome, {}, {}, '1')[0]).flatMap(({ id, push_id }) => [
    id,
    push_id,
  ]);
  t.is(new Set(ids).size, 200);
  for (const id of ids) t.regex(id, /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/);
});

test('the addon runs a brief command, and gives up on any other', (t) => {
  const run = (script, { input = '', milliseconds = 120_000, shell = 'sh' } = {}) =>
    prefilter.addon
      .run(Buffer.from(`${shell}\0-c\0${script}\0`), Buffer.from(input), milliseconds, 200_000)
      ?.map(String);
  t.deepEqual(run('cat; echo fault >&2; exit 3', { input: 'given' }), ['3', 'given', 'fault\n']);
  t.is(run('head -c 150000 /dev/zero >&2; head -c 150000 /dev/zero')[1].length, 150_000);
  t.is(run('exec yes'), undefined);
  t.is(run('kill -KILL $$'), undefined);
  t.is(run('exec sleep 600', { milliseconds: 50 }), undefined);
  t.is(run('exec sleep 600 >&- 2>&-', { milliseconds: 50 }), undefined);
  t.is(run('cat', { input: 'x'.repeat(100_000) }), undefined);
  t.is(run('true', { shell: 'no-such-program' }), undefined);
});
