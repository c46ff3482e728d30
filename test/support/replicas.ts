import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { INTAKE_LOOPBACK } from '../../plugin/host/ports.ts';
import { startGitea } from './gitea.ts';
import { startMysql } from './mysql.ts';
import { reservePort } from './ports.ts';
import { GITEA, MYSQL } from './programs.ts';
import { forgeward } from './run.ts';
import { scratchFolder } from './scratch.ts';
import { startServe } from './serve.ts';
import { apiClient } from './site.ts';
import { startValkey, VALKEY } from './valkey.ts';

/** `const { test } = await needingPrograms(ava, ...REPLICA_PROGRAMS)` */
export const REPLICA_PROGRAMS = [GITEA, MYSQL, VALKEY];

/** A host of its own: a home with these settings, and a `forgeward serve` that `start()` starts. */
export async function newReplica(gitea, settings) {
  const home = scratchFolder();
  const env = { FORGEWARD_LISTEN: `127.0.0.1:${await reservePort()}`, ...settings };
  const lines = Object.entries(env).map((setting) => `${setting.join('=')}\n`);
  writeFileSync(join(home, 'forgeward.env'), lines.join(''), { mode: 0o600 });
  const url = `http://${env.FORGEWARD_LISTEN}`;
  let serving;
  process.on('exit', () => serving && process.kill(serving.pid, 'SIGKILL'));
  let log = () => '';

  const replica = {
    home,
    url,
    env,
    pid: () => serving?.pid,
    /** Of its latest process. */
    log: () => log(),
    /** A client of this replica, as in site.ts. */
    withToken: (token) => apiClient(url, token),

    /** Runs a command on this host, and gives what it printed. Throws if it fails. */
    async forgeward(...args) {
      const { code, stdout, output } = await forgeward([...args, '--home', home]);
      if (code !== 0) throw new Error(`${args[0]} exited ${code}:\n${output}`);
      return stdout;
    },

    /** Installs this host's hook. There is one Gitea, and its pushes go to the host that did this last. */
    takePushes: () => replica.forgeward('install', '--forge-config', gitea.appIni, '--hook-only'),

    async start(more = {}) {
      serving = await startServe({ teardown() {} }, home, more);
      log = serving.log;
    },

    /** Gives the exit code. */
    stop(signal = 'SIGTERM') {
      const stopped = serving?.stop(signal);
      serving = undefined;
      return stopped;
    },
  };
  return replica;
}

/**
 * Two `forgeward serve` processes with homes of their own, over one MySQL, Valkey, shared directory and Gitea. Gives
 * `{ a, b, gitea, mysql, valkey, sharedDir, databaseUrl, settings, token, stop }`, where `token` is a `*` PAT of the
 * site administrator, who owns the organisation `acme`. Both have a hook, and Gitea runs `a`'s. `a` is the root URL.
 * `env` holds settings for both, and `envOf(name)` those for one.
 */
export async function startReplicas({ env = {}, envOf = async (_name) => ({}), mysqlOptions = [] } = {}) {
  const [gitea, mysql, valkey, port] = await Promise.all([
    startGitea({ isQuick: true, settings: { webhook: { ALLOWED_HOST_LIST: INTAKE_LOOPBACK } } }),
    startMysql(...mysqlOptions),
    startValkey(),
    reservePort(),
  ]);
  const [sharedDir, databaseUrl] = [scratchFolder(), await mysql.createDatabase()];
  const settings = {
    FORGEWARD_ROOT_URL: `http://127.0.0.1:${port}`,
    FORGEWARD_FORGE_URL: gitea.url,
    FORGEWARD_FORGE_TOKEN: gitea.serviceToken,
    FORGEWARD_DATABASE_URL: databaseUrl,
    FORGEWARD_VALKEY_URL: valkey.url,
    FORGEWARD_SHARED_DIR: sharedDir,
    FORGEWARD_READS_PER_MINUTE: '100000',
    FORGEWARD_WRITES_PER_MINUTE: '100000',
    ...env,
  };
  const a = await newReplica(gitea, { ...settings, FORGEWARD_LISTEN: `127.0.0.1:${port}`, ...(await envOf('a')) });
  const b = await newReplica(gitea, { ...settings, ...(await envOf('b')) });
  const stop = async () => {
    await Promise.all([a.stop('SIGKILL'), b.stop('SIGKILL')]);
    await Promise.all([gitea.stop(), mysql.stop(), valkey.stop()]);
  };
  try {
    await b.takePushes();
    await a.takePushes();
    await Promise.all([a.start(), b.start()]);
    const minted = await a.forgeward('token', 'create', '--user', gitea.admin.user, '--scopes', '*');
    return { a, b, gitea, mysql, valkey, sharedDir, databaseUrl, settings, token: /ffp_\w+/.exec(minted)[0], stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
