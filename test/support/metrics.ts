import { existsSync, readdirSync, renameSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { programsNamed } from '../../plugin/host/files.ts';
import { mustRun, run } from './run.ts';
import { scratchFolder } from './scratch.ts';

/** Debian's promtool, which conda-forge lacks. It is unpacked and not installed, since installing starts a server. */
export async function getPromtool() {
  const [installed] = programsNamed('promtool');
  if (installed) return installed;
  const kept = join(tmpdir(), `forgeward-promtool-${userInfo().username}`);
  if (existsSync(kept)) return kept;
  const cwd = scratchFolder();
  // It has a package of its own since Debian 13.
  const download = async () =>
    (await run('apt-get', ['download', 'promtool'], { cwd })).code === 0 ||
    mustRun('apt-get', ['download', 'prometheus'], { cwd });
  await download().catch(() => mustRun('apt-get', ['update', '-qq']).then(download));
  await mustRun('dpkg-deb', ['--extract', readdirSync(cwd)[0], 'root'], { cwd });
  renameSync(join(cwd, 'root/usr/bin/promtool'), kept);
  return kept;
}

/** Each series as it is written, labels and all, with its value. */
export function samplesIn(text) {
  return Object.fromEntries([...text.matchAll(/^(\w.*) (\S+)$/gm)].map(([, series, value]) => [series, Number(value)]));
}

export const scrape = async (address) => (await fetch(`http://${address}/metrics`)).text();
export const samplesAt = async (address) => samplesIn(await scrape(address));
