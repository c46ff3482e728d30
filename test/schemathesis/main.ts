// Runs Schemathesis against `forgeward serve`, in a network namespace that has only loopback.
// Arguments: sqlite, mysql or both (the default), then any options of `schemathesis run`.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { getProgram } from '../../plugin/programs/get.ts';
import { GITEA, MYSQL } from '../support/programs.ts';
import { getSchemathesis } from './program.ts';

const DATABASES = ['sqlite', 'mysql'];

const options = process.argv.slice(2);
const chosen = DATABASES.includes(options[0]) ? [options.shift()] : DATABASES;

// Nothing can be downloaded inside.
await getSchemathesis();
await getProgram(GITEA);
if (chosen.includes('mysql')) await getProgram(MYSQL);

const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/_proxy$/i.test(name)));
const namespace = ['--net', ...(process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps'])];
const withLoopback = ['sh', '-c', 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', 'sh'];
const check = [process.execPath, fileURLToPath(new URL('check.js', import.meta.url))];
for (const database of chosen) {
  const args = [...namespace, ...withLoopback, ...check, database, ...options];
  const { status, error } = spawnSync('unshare', args, { stdio: 'inherit', env });
  if (error) throw error;
  if (status !== 0) process.exitCode = 1;
}
