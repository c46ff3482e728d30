import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import test from 'ava';
import { getProgram } from '../../plugin/programs/get.ts';
import { needing } from '../support/programs.ts';
import { scratchFolder } from '../support/scratch.ts';
import { writeScript } from './support.ts';

const SCRIPT = '#!/bin/sh\necho sample 1.0\n';

/** A program whose release is served on loopback, on a machine with an empty PATH and an empty cache. */
async function sampleProgram(t, checksumOf = SCRIPT) {
  const [bin, tools] = [scratchFolder(), scratchFolder()];
  Object.assign(process.env, { PATH: bin, FORGEWARD_TOOLS: tools, MAMBA_EXE: '' });
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    response.end(url.endsWith('.sha256') ? `${createHash('sha256').update(checksumOf).digest('hex')}  sample` : SCRIPT);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close());
  const releaseUrl = `http://127.0.0.1:${server.address().port}/sample`;
  const program = { name: 'sample', version: '1.0', accepts: /^sample 1\./, conda: { package: 'sample' }, releaseUrl };
  return { program, requests, bin, tools };
}

test.serial('takes the right version from PATH, and passes over a wrong one', async (t) => {
  const { program, bin, tools } = await sampleProgram(t);
  writeScript(join(bin, 'sample'), 'echo sample 1.2');
  t.is(await getProgram(program), join(bin, 'sample'));
  writeScript(join(bin, 'sample'), 'echo sample 2.0');
  t.is(await getProgram(program), join(tools, 'sample-1.0', 'bin', 'sample'));
});

test.serial('downloads once for callers who ask together, despite the lock of a dead process', async (t) => {
  const { program, requests, tools } = await sampleProgram(t);
  symlinkSync(String(2 ** 30), join(tools, 'sample-1.0.lock'));
  const paths = await Promise.all([getProgram(program), getProgram(program), getProgram(program)]);
  t.is(new Set(paths).size, 1);
  t.deepEqual(requests, ['/sample.sha256', '/sample']);
});

test.serial('keeps nothing of a download with the wrong checksum, and names every source it tried', async (t) => {
  const { program, tools } = await sampleProgram(t, 'something else');
  await t.throwsAsync(getProgram(program), { message: /PATH[^]*micromamba is not installed[^]*published SHA-256/ });
  t.false(existsSync(join(tools, 'sample-1.0')));
});

test.serial('a missing program skips its tests by name with the reason, but fails in CI', async (t) => {
  const skipped = [];
  const ava = { skip: (title) => skipped.push(title) };
  const missing = () => Promise.reject(new Error('no Gitea'));
  process.env.CI = '';
  (await needing(ava, missing)).test.serial('pushes');
  t.deepEqual(skipped, ['pushes (skipped: no Gitea)']);
  process.env.CI = 'true';
  await t.throwsAsync(needing(ava, missing), { message: 'no Gitea' });
});
