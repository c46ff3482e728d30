import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { simpleGit } from 'simple-git';
import { ForgeError, forgePath } from '../../plugin/api.ts';
import type { Services } from '../services.ts';
import { ScanFailure } from './failure.ts';
import { writeTree } from './tree.ts';

/** Brings one commit's files from the forge into `scratch`, and gives their folder. */
export async function checkOut(
  { forge, settings }: Services,
  { owner, name }: { owner: string; name: string },
  commit: string,
  { scratch, signal }: { scratch: string; signal: AbortSignal },
): Promise<string> {
  if (!/^[\da-f]{40}$/.test(commit)) throw new ScanFailure('only repositories with SHA-1 ids can be scanned');
  const gitdir = join(scratch, 'git');
  await mkdir(gitdir);

  // The environment is the one way to give git a header that is neither on its command line nor on disk.
  const config = {
    'http.extraHeader': `Authorization: ${forge.basicAuthorization()}`,
    'http.followRedirects': 'false',
  };
  const variables: Record<string, string> = {
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_TERMINAL_PROMPT: '0',
    GIT_CONFIG_COUNT: String(Object.keys(config).length),
  };
  Object.entries(config).forEach(([key, value], index) => {
    variables[`GIT_CONFIG_KEY_${index}`] = key;
    variables[`GIT_CONFIG_VALUE_${index}`] = value;
  });
  const { PATH, NODE_EXTRA_CA_CERTS: authorities } = process.env;
  if (authorities) variables.GIT_SSL_CAINFO = authorities;
  const git = simpleGit({
    baseDir: gitdir,
    abort: signal,
    allowEnvironment: Object.keys(variables),
    allowConfig: Object.keys(config),
  }).env({ PATH, HOME: scratch, ...variables });

  await git.init(true, ['--quiet']);
  const url = `${forge.rootUrl}${forgePath`/${owner}/${name}`}.git`;
  await git.raw('fetch', '--quiet', '--depth=1', '--no-tags', '--no-auto-gc', url, commit).catch((cause: unknown) => {
    signal.throwIfAborted();
    throw new ForgeError('the commit could not be fetched', undefined, { cause });
  });

  const into = join(scratch, 'tree');
  await writeTree({ gitdir, commit, into, maxBytes: settings.FORGEWARD_SCAN_MAX_MB * 2 ** 20 }, signal);
  await rm(gitdir, { recursive: true });
  return into;
}
