import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, renameSync, rmSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createConnection } from 'mysql2/promise';
import { getProgram } from '../../plugin/programs/get.ts';
import { reservePort } from './ports.ts';
import { MYSQL } from './programs.ts';
import { mustRun } from './run.ts';
import { scratchFolder } from './scratch.ts';

const { username } = userInfo();
const SMALL = ['--no-defaults', `--user=${username}`, '--innodb-redo-log-capacity=16M', '--innodb-doublewrite=OFF'];

/** Initialising takes seconds, so it is done once on a machine and then copied. */
async function emptyDataFolder(program) {
  const folder = join(tmpdir(), `forgeward-mysql-${MYSQL.version}-${username}`);
  if (existsSync(join(folder, 'mysql.ibd'))) return folder;
  const fresh = join(scratchFolder(), 'data');
  await mustRun(program, [...SMALL, '--initialize-insecure', `--datadir=${fresh}`]);
  if (!existsSync(join(folder, 'mysql.ibd'))) rmSync(folder, { recursive: true, force: true });
  try {
    renameSync(fresh, folder);
    return folder;
  } catch {
    // Another test file was first.
    return fresh;
  }
}

/** A real MySQL server of its own. `createDatabase()` gives a URL; `stop()` kills it, `shutDown()` is orderly, and both keep the data and the port. */
export async function startMysql(...options) {
  const program = await getProgram(MYSQL);
  const scratch = scratchFolder();
  const port = await reservePort();
  cpSync(await emptyDataFolder(program), join(scratch, 'data'), { recursive: true });
  const place = [
    `--datadir=${scratch}/data`,
    `--socket=${scratch}/socket`,
    '--bind-address=127.0.0.1',
    `--port=${port}`,
  ];
  const lean = ['--mysqlx=OFF', '--skip-log-bin', '--performance-schema=OFF', '--innodb-flush-log-at-trx-commit=2'];
  // These halve the time that migrations take.
  lean.push('--innodb-file-per-table=OFF', '--innodb-flush-method=nosync', '--innodb-stats-persistent=OFF');
  const connect = () => createConnection({ host: '127.0.0.1', port, user: 'root' });
  let server;
  let databases = 0;
  process.on('exit', () => server?.kill('SIGKILL'));

  async function start() {
    server = spawn(program, [...SMALL, ...place, ...lean, ...options], { stdio: 'ignore' });
    while (server.exitCode === null) {
      const connection = await connect().catch(() => sleep(100));
      if (connection) return connection.end();
    }
    throw new Error(`mysqld exited ${server.exitCode}`);
  }

  async function end(signal) {
    if (server.kill(signal)) await once(server, 'exit');
  }

  await start();
  return {
    start,
    stop: () => end('SIGKILL'),
    shutDown: () => end('SIGTERM'),
    /** Makes it hang with its connections open, until `thaw()`. */
    freeze: () => server.kill('SIGSTOP'),
    thaw: () => server.kill('SIGCONT'),
    async createDatabase() {
      const name = `forgeward_${++databases}`;
      const connection = await connect();
      await connection.query(`CREATE DATABASE ${name}`);
      await connection.end();
      return `mysql://root@127.0.0.1:${port}/${name}`;
    },
  };
}
