import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import ava from 'ava';
import { examineEngines } from '../../../control-plane/engines/doctor.ts';
import { runEngine } from '../../../control-plane/engines/run.ts';
import { ENGINE_SETTINGS, needingEngines } from '../../support/engines.ts';
import { folderWith } from '../../support/npm-registry.ts';
import { forgeward } from '../../support/run.ts';
import { scratchFolder } from '../../support/scratch.ts';

const { test } = await needingEngines(ava, 'jelly');

const NODE = { name: 'jelly', version: '0', folder: '/', command: [process.execPath, '-e'], memoryMb: 256 };
const runScript = (script, options) => runEngine(NODE, [script], { timeoutMs: 60_000, ...options });

test("an engine sees none of the server's environment, and a HOME that is then removed", async (t) => {
  process.env.SAMPLE_SETTING = 'of the server';
  const run = await runScript('console.log(JSON.stringify(process.env)); process.exitCode = 3', {
    env: { ADDED: '1' },
  });
  const seen = JSON.parse(run.stdout);
  t.like(run, { ending: 'exited', code: 3 });
  t.like(seen, { SAMPLE_SETTING: undefined, ADDED: '1', SEMGREP_SEND_METRICS: 'off' });
  t.false(existsSync(seen.HOME));
});

test('a stop ends what the engine started too', async (t) => {
  const file = join(scratchFolder(), 'id');
  const stopping = new AbortController();
  const script = `require('fs').writeFileSync(${JSON.stringify(file)}, String(require('child_process').spawn('sleep', ['100']).pid))`;
  const running = runScript(script, { signal: stopping.signal });
  const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
  while (!read(file)) await sleep(20);
  stopping.abort();
  t.like(await running, { ending: 'aborted', code: null });
  while (/\) [^Z]/.test(read(`/proc/${read(file)}/stat`))) await sleep(20);
});

test('time and memory are bounded, and a missing program is an ending like the others', async (t) => {
  const wait = 'setTimeout(() => {}, 1e5)';
  t.is((await runScript(wait, { timeoutMs: 50 })).ending, 'timeout');
  t.is((await runScript(`globalThis.held = Buffer.alloc(3e8, 1); ${wait}`)).ending, 'out_of_memory');
  t.is(
    (await runEngine({ ...NODE, command: [join(scratchFolder(), 'none')] }, [], { timeoutMs: 1000 })).ending,
    'crashed',
  );
});

test('the doctor tells an engine that is off from one that is broken', async (t) => {
  const home = folderWith({ 'engines/syft-1.44.0/.complete': '', 'engines/syft-1.44.0/bin/syft': '' });
  const [syft, osvScanner] = await examineEngines({ home, settings: {} });
  t.is(syft.status, 'problem');
  t.is(osvScanner.status, 'warning');
  t.regex(osvScanner.message, /is off: run "forgeward engines install osv-scanner"/);
});

test('the command installs, lists, and names what it cannot do', async (t) => {
  const engines = (args, env) => forgeward(['engines', ...args, '--home', scratchFolder()], { env });
  t.regex((await engines(['install', 'Jelly'], ENGINE_SETTINGS)).stdout, /^jelly [\d.]+ is in /);
  t.regex((await engines(['list'], ENGINE_SETTINGS)).stdout, /jelly +[\d.]+ +installed/);
  t.regex((await engines(['install', 'other'])).stderr, /no engine "other"; the engines are syft, /);
  const failed = await engines(['install', 'syft'], { PATH: '', MAMBA_EXE: undefined });
  t.is(failed.code, 2);
  t.regex(failed.stderr, /cannot install syft [\d.]+: micromamba/);
});
