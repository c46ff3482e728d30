import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import ava from 'ava';
import { examineEngines } from '../../../../control-plane/code-security/engines/doctor.ts';
import { describeEnding, runEngine } from '../../../../control-plane/code-security/engines/run.ts';
import { SANDBOXES } from '../../../../control-plane/code-security/engines/sandbox.ts';
import { ENGINE_SETTINGS, needingEngines } from '../../../support/engines.ts';
import { folderWith } from '../../../support/npm-registry.ts';
import { forgeward } from '../../../support/run.ts';
import { scratchFolder } from '../../../support/scratch.ts';

const {
  test,
  engines: [jelly = { command: [] }],
} = await needingEngines(ava, 'jelly');

const NODE = { ...jelly, command: [jelly.command[0], '-e'], memoryMb: 256 };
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
  const output = scratchFolder();
  const file = join(output, 'beat');
  const stopping = new AbortController();
  const beat = `while :; do echo >> ${file}; sleep 0.02; done`;
  const script = `require('child_process').spawn('/bin/sh', ['-c', ${JSON.stringify(beat)}])`;
  const running = runScript(script, { signal: stopping.signal, output });
  while (!existsSync(file)) await sleep(20);
  stopping.abort();
  t.like(await running, { ending: 'aborted', code: null });
  await sleep(200);
  const beats = readFileSync(file, 'utf8');
  await sleep(200);
  t.is(readFileSync(file, 'utf8'), beats);
});

for (const [name, prepare] of Object.entries(SANDBOXES)) {
  test(`under ${name} an engine has its input and its output, and neither our files nor the network`, async (t) => {
    const findSandbox = async () => prepare();
    const tried = await runScript('', { findSandbox }).catch(() => ({}));
    if (tried.code !== 0) return t.pass(t.log(`${name} does not work on this machine`));

    const [input, home, output] = [folderWith({ file: 'input' }), folderWith({ key: 'ours' }), scratchFolder()];
    const servers = [createServer().listen(0, '127.0.0.1'), createServer().listen(join(home, 'socket'))];
    await Promise.all(servers.map((server) => once(server, 'listening')));
    t.teardown(() => servers.forEach((server) => server.close()));
    const script = `
      const fs = require('fs');
      const can = (act) => Promise.resolve().then(act).then(() => true, () => false);
      const reach = (...to) => new Promise((done, fail) => require('net').connect(...to, done).on('error', fail));
      Promise.all([
        () => fs.readFileSync('${input}/file'),
        () => fs.writeFileSync('${output}/report', ''),
        () => fs.writeFileSync('${input}/file', ''),
        () => fs.readFileSync('${home}/key'),
        () => fs.readFileSync('/proc/${process.pid}/environ'),
        () => reach(${servers[0].address().port}, '127.0.0.1'),
        () => reach('${home}/socket'),
      ].map(can)).then(async (could) => {
        await can(() => fs.symlinkSync('${home}/key', '${output}/link'));
        console.log(JSON.stringify(could));
        process.exit();
      });`;
    const { stdout } = await runScript(script, { findSandbox, reads: [input], output });
    t.deepEqual(JSON.parse(stdout), [true, true, false, false, false, false, false]);
    t.deepEqual(readdirSync(output), ['report']);
  });
}

test('an engine that cannot be confined is not run', async (t) => {
  const run = await runScript('', { findSandbox: async () => undefined });
  t.regex(describeEnding(NODE, run), /not run: neither Landlock nor bubblewrap/);
  const home = scratchFolder();
  t.like(await runEngine({ ...NODE, guarded: [home] }, [''], { timeoutMs: 1000, reads: [home] }), {
    ending: 'exposed',
  });
});

test('time and memory are bounded, and a missing program is an ending like the others', async (t) => {
  const wait = 'setTimeout(() => {}, 1e5)';
  t.is((await runScript(wait, { timeoutMs: 50 })).ending, 'timeout');
  t.is((await runScript(`globalThis.held = Buffer.alloc(3e8, 1); ${wait}`)).ending, 'out_of_memory');
  const missing = await runEngine({ ...NODE, command: [join(scratchFolder(), 'none')] }, [], { timeoutMs: 60_000 });
  t.true(missing.code > 0);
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
