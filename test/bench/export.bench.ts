import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startGitea, workingCopy } from '../support/gitea.ts';
import { mustRun } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startServe } from '../support/serve.ts';
import { startSite } from '../support/site.ts';
import { atMost, figure, MB, timeRatio } from './harness/figures.ts';
import { timed } from './harness/rounds.ts';

const REPOSITORIES = 4;
const FILES = 250;
const SAMPLE_MS = 20;

/** 250 MB that no compression shrinks, as none shrinks a real pack. */
async function largeHistory() {
  const copy = await workingCopy('unused');
  await copy.git('config', 'core.compression', '0');
  await copy.git('config', 'core.bigFileThreshold', '1k');
  await copy.commit(Object.fromEntries(Array.from({ length: FILES }, (_, at) => [`${at}.bin`, randomBytes(MB)])));
  await copy.git('repack', '-adq');
  return join(copy.path, '.git');
}

/** The resident memory of a process and all below it. */
function residentBytes(pid) {
  try {
    const own = /^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1] ?? 0;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'latin1').split(' ').filter(Boolean);
    // Between fork and exec, a child shows its parent's memory as its own.
    const isGit = (child) => readFileSync(`/proc/${child}/comm`, 'latin1').startsWith('git');
    return children.filter(isGit).reduce((sum, child) => sum + residentBytes(child), own * 1024);
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return 0;
    throw error;
  }
}

/** 1 GB of repositories, exported by `forgeward serve` and by hand from one Gitea. */
export default async function* () {
  const gitea = await startGitea();
  const endings = [() => gitea.stop()];
  try {
    const site = await startSite(gitea);
    const org = await site.createOrg();
    await site.stop();
    const history = await largeHistory();
    const names = Array.from({ length: REPOSITORIES }, (_, at) => `large${at}`);
    for (const name of names) {
      await org.owner.forge.call('POST', `/orgs/${org.slug}/repos`, { name, auto_init: true });
      const path = gitea.repositoryPath(`${org.slug}/${name}`);
      rmSync(path, { recursive: true });
      await mustRun('git', ['clone', '--quiet', '--bare', history, path]);
    }

    const byHand = async () => {
      const cwd = scratchFolder();
      for (const name of names) {
        await mustRun('git', ['clone', '--quiet', '--mirror', gitea.cloneUrl(`${org.slug}/${name}`), name], { cwd });
        await mustRun('git', ['-C', name, 'bundle', 'create', '--quiet', `../${name}.bundle`, '--all'], { cwd });
      }
      await mustRun('tar', ['czf', 'all.tar.gz', ...names.map((name) => `${name}.bundle`)], { cwd });
    };
    const exported = async () => {
      let { body } = await org.owner.api('POST', `${org.path}/exports`);
      while (body.status === 'queued' || body.status === 'running') {
        await sleep(500);
        ({ body } = await org.owner.api('GET', `${org.path}/exports/${body.id}`));
      }
      if (!(body.size > REPOSITORIES * FILES * MB)) throw new Error(`the export is not whole: ${JSON.stringify(body)}`);
    };

    const { pid } = await startServe({ teardown: (end) => endings.unshift(end) }, site.home, site.env);
    const idle = residentBytes(pid);
    let peak = 0;
    const sampler = setInterval(() => (peak = Math.max(peak, residentBytes(pid))), SAMPLE_MS);
    const ours = await timed(exported).finally(() => clearInterval(sampler));
    yield figure('Memory of the server and its git processes, exporting 1 GB', peak / MB, {
      unit: 'MB',
      target: atMost(256),
      detail: `${(idle / MB).toFixed(0)} MB before the export`,
    });
    yield timeRatio('Exporting 1 GB, over clone, bundle and tar by hand', ours, await timed(byHand), atMost(1.5));
  } finally {
    for (const end of endings) await end();
  }
}
