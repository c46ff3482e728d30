import { existsSync, readdirSync, renameSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { programsNamed } from '../../plugin/host/files.ts';
import { mustRun, run } from './run.ts';
import { scratchFolder } from './scratch.ts';

/** Debian's nginx. It is unpacked and not installed, since installing would start it on port 80. */
export async function getNginx() {
  const [installed] = programsNamed('nginx', ['/usr/sbin']);
  if (installed) return installed;
  const root = join(tmpdir(), `forgeward-nginx-${userInfo().username}`);
  if (!existsSync(root)) {
    const cwd = scratchFolder();
    const download = ['download', 'nginx'];
    if ((await run('apt-get', download, { cwd })).code !== 0) {
      await mustRun('apt-get', ['update', '-qq']);
      await mustRun('apt-get', download, { cwd });
    }
    for (const file of readdirSync(cwd)) await mustRun('dpkg-deb', ['--extract', file, 'root'], { cwd });
    if (!existsSync(root)) renameSync(join(cwd, 'root'), root);
  }
  return join(root, 'usr/sbin/nginx');
}
