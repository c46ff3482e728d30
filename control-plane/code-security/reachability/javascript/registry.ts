import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Engine } from '../../engines/find.ts';

export interface Registry {
  /** Without credentials or a final slash. */
  url: string;
  authorization?: string;
}

/** Asks the npm that came with the engine's Node, so that the server needs none on its PATH. */
async function registryOfNpm({ folder }: Engine): Promise<string> {
  const args = [join(folder, 'bin', 'npm'), 'config', 'get', 'registry', '--no-update-notifier'];
  const { stdout } = await promisify(execFile)(join(folder, 'bin', 'node'), args, { cwd: folder, timeout: 30_000 });
  return stdout.trim();
}

/** npm never prints credentials, so they are read from the user's file. */
async function authorizationOfNpm(url: string): Promise<string | undefined> {
  const { npm_config_userconfig, NPM_CONFIG_USERCONFIG } = process.env;
  const file = npm_config_userconfig ?? NPM_CONFIG_USERCONFIG ?? join(homedir(), '.npmrc');
  const text = await readFile(file, 'utf8').catch(() => '');
  const [best] = [...text.matchAll(/^\s*(\/\/\S+?)\/?:(_authToken|_auth)\s*=\s*"?([^\s"]+)/gm)]
    .filter(([, prefix]) => `${url.replace(/^https?:/, '')}/`.startsWith(`${prefix}/`))
    .sort((a, b) => b[1]!.length - a[1]!.length);
  if (!best) return undefined;
  const value = best[3]!.replace(/\$\{(\w+)\}/g, (_, name: string) => process.env[name] ?? '');
  return `${best[2] === '_auth' ? 'Basic' : 'Bearer'} ${value}`;
}

/** The operator's registry: the setting, or else the one that npm uses for the server's own user. */
export async function chooseRegistry(setting: string | undefined, engine: Engine): Promise<Registry> {
  const { origin, pathname, username, password } = new URL(setting ?? (await registryOfNpm(engine)));
  const url = origin + pathname.replace(/\/+$/, '');
  if (!username) return { url, authorization: await authorizationOfNpm(url) };
  const credentials = Buffer.from(`${decodeURIComponent(username)}:${decodeURIComponent(password)}`);
  return { url, authorization: `Basic ${credentials.toString('base64')}` };
}
