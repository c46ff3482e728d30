import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { programsNamed } from '../../plugin/host/files.ts';
import { mustRun, run } from './run.ts';
import { scratchFolder } from './scratch.ts';

export const SIGNATURE_NAME = 'Forgeward.Test.Sample';
/** Harmless, and known only to the test's clamd. */
export const MALWARE = ['forgeward', 'pretends', 'this', 'is', 'malware'].join('-');

/** Debian's clamd. It is unpacked and not installed, since installing would bring freshclam and start it. */
export async function getClamd() {
  const [installed] = programsNamed('clamd');
  if (installed) return { program: installed, env: {} };
  const root = join(tmpdir(), `forgeward-clamd-${userInfo().username}`);
  if (!existsSync(root)) {
    const cwd = scratchFolder();
    const plan = () => run('apt-get', ['install', '--simulate', '--no-install-recommends', 'clamav-daemon']);
    if ((await plan()).code !== 0) await mustRun('apt-get', ['update', '-qq']);
    const libraries = [...(await plan()).stdout.matchAll(/^Inst (lib\S+)/gm)].map(([, name]) => name);
    await mustRun('apt-get', ['download', 'clamav-daemon', ...libraries], { cwd });
    for (const file of readdirSync(cwd)) await mustRun('dpkg-deb', ['--extract', file, 'root'], { cwd });
    if (!existsSync(root)) renameSync(join(cwd, 'root'), root);
  }
  const folders = ['usr/lib', 'lib'].map((name) => join(root, name)).filter((folder) => existsSync(folder));
  const libraryPath = folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name))).join(':');
  return { program: join(root, 'usr/sbin/clamd'), env: { LD_LIBRARY_PATH: libraryPath } };
}

/** A clamd, not yet started, that knows one signature and takes files of up to 2 MB. */
export function clamdAt({ program, env } = {}, limits = 'StreamMaxLength 2M\nAlertExceedsMax yes\n') {
  const folder = scratchFolder();
  const socket = join(folder, 'socket');
  const config = join(folder, 'clamd.conf');
  mkdirSync(join(folder, 'db'));
  writeFileSync(join(folder, 'db', 'test.ndb'), `${SIGNATURE_NAME}:0:*:${Buffer.from(MALWARE).toString('hex')}\n`);
  writeFileSync(config, `Foreground yes\nLocalSocket ${socket}\nDatabaseDirectory ${folder}/db\n${limits}`);
  let server;
  process.on('exit', () => server?.kill('SIGKILL'));
  return {
    socket,
    async start() {
      server = spawn(program, ['--config-file', config], { env: { ...process.env, ...env }, stdio: 'ignore' });
      while (!existsSync(socket)) {
        if (server.exitCode !== null) throw new Error(`clamd exited ${server.exitCode}`);
        await sleep(25);
      }
    },
    async stop() {
      if (server?.kill()) await once(server, 'exit');
    },
  };
}
