import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { getProgram } from '../../plugin/programs/get.ts';
import { reservePort } from './ports.ts';
import { scratchFolder } from './scratch.ts';

export const VALKEY = {
  name: 'valkey-server',
  version: '9.1',
  accepts: /^Valkey server v=(8|9|\d\d)\./,
  conda: { package: 'valkey-server' },
};

/**
 * A real Valkey of its own, at `url`. `stop()` and `start()` keep the port and lose the data. `freeze()` makes it hang
 * with its connections open, until `thaw()`. With a `certificate` (certificate.ts) it speaks only TLS.
 */
export async function startValkey({ password = '', certificate } = {}) {
  const [program, port, cwd] = [await getProgram(VALKEY), String(await reservePort()), scratchFolder()];
  const tls = certificate && [
    ...['--port', '0', '--tls-port', port, '--tls-auth-clients', 'no'],
    ...[
      '--tls-cert-file',
      certificate.certPath,
      '--tls-key-file',
      certificate.certPath.replace(/cert(?=\.pem$)/, 'key'),
    ],
  ];
  const args = ['--bind', '127.0.0.1', '--save', '', '--requirepass', password, ...(tls ?? ['--port', port])];
  let server;
  process.on('exit', () => server?.kill('SIGKILL'));

  function start() {
    server = spawn(program, args, { cwd, stdio: ['ignore', 'pipe', 'ignore'] });
    let log = '';
    return new Promise((resolve, reject) => {
      server.stdout.on('data', (text) => (log += text).includes('Ready to accept connections') && resolve());
      server.on('close', () => reject(new Error(`valkey-server ended early:\n${log}`)));
    });
  }

  await start();
  return {
    url: `${tls ? 'rediss' : 'redis'}://${password && `:${encodeURIComponent(password)}@`}127.0.0.1:${port}`,
    start,
    async stop() {
      if (server.kill('SIGKILL')) await once(server, 'exit');
    },
    freeze: () => server.kill('SIGSTOP'),
    thaw: () => server.kill('SIGCONT'),
  };
}
