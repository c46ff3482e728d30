import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import test from 'ava';
import { inThread, isOutOfMemory } from '../../../control-plane/platform/core/threads.ts';
import { scratchFolder } from '../../support/scratch.ts';

const path = join(scratchFolder(), 'work.mjs');
writeFileSync(
  path,
  `import { threadId } from 'node:worker_threads';
export const echo = (input) => [threadId, input];
export const fail = async () => { throw Object.assign(new Error('no luck'), { code: 'OWN' }); };
export const spin = () => { for (;;); };
export const quit = () => process.exit(0);
export const hoard = () => Array.from({ length: 500 }, () => Array(1e5).fill(0)).length;
`,
);
const call = (name, input, signal) => inThread({ module: pathToFileURL(path).href, name, input }, 32, signal);
const threadId = async () => (await call('echo'))[0];

test.serial('calls share a thread in turn, and never at once', async (t) => {
  const answers = await Promise.all([1, 2, 3].map((input) => call('echo', input)));
  t.deepEqual(
    answers.map(([, input]) => input),
    [1, 2, 3],
  );
  t.is(new Set(answers.map(([id]) => id)).size, 3);
  // A busy machine may make a call too long for its thread to be kept.
  const later = [];
  for (let count = 0; count < 10; count++) later.push(await threadId());
  t.true(new Set(later).size < 10);
});

const ENDINGS = {
  'a throw': (t) => t.throwsAsync(call('fail'), { any: true, code: 'OWN', message: 'no luck' }),
  'an abort': (t) => t.throwsAsync(call('spin', null, AbortSignal.timeout(50)), { name: 'AbortError' }),
  'an exit': (t) => t.throwsAsync(call('quit'), { message: /without an answer/ }),
  'running out of memory': async (t) => t.true(isOutOfMemory(await t.throwsAsync(call('hoard')))),
};
for (const [ending, meet] of Object.entries(ENDINGS)) {
  test.serial(`${ending} fails its call, and the next gets a new thread`, async (t) => {
    const before = await threadId();
    await meet(t);
    t.not(await threadId(), before);
  });
}
