import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { asAccount, homeOf, nameOf } from '../host/accounts.ts';
import { isProgram, programsNamed, readIfPresent } from '../host/files.ts';
import type { Site } from './site.ts';

export const SERVICE_ACCOUNT = 'forgeward-service';

/** Runs one of the forge's own commands and gives its output. */
export type ForgeCommand = (args: string[]) => Promise<string>;

const TIMEOUT_MS = 120_000;

/** The hooks that a forge writes name its program, which is then surely the version that owns the database. */
function programInHooks(site: Site): string | undefined {
  for (const folder of [site.folder, ...site.repositories().slice(0, 20)]) {
    const hook = asAccount(site.account, () => readIfPresent(join(folder, 'hooks', 'pre-receive.d', 'gitea')));
    const program = /^["']?(\/.+?)["']? hook --config/m.exec(hook ?? '')?.[1];
    if (program && isProgram(program)) return program;
  }
  return undefined;
}

function programOnPath(): string | undefined {
  const found = ['forgejo', 'gitea'].flatMap((name) => programsNamed(name, ['/usr/local/bin', '/usr/bin']).slice(0, 1));
  return found.length === 1 ? found[0] : undefined;
}

/** The forge's command line, run as the forge's user. */
export function forgeCommand(site: Site, chosenProgram?: string): ForgeCommand {
  const program = chosenProgram ?? programInHooks(site) ?? programOnPath();
  if (!program) {
    throw new Error(
      "cannot tell which program is the forge: name it with --forge-program, or give a site administrator's token with --forge-token-file",
    );
  }
  const { account, target } = site;
  const place = [...(target.workPath ? ['--work-path', target.workPath] : []), '--config', target.path];
  const env = { PATH: process.env.PATH, USER: nameOf(account), HOME: account ? homeOf(account) : process.env.HOME };
  const options = { ...account, env, cwd: '/', timeout: TIMEOUT_MS };
  return async (args) => {
    try {
      return (await promisify(execFile)(program, [...place, ...args], options)).stdout;
    } catch (error) {
      // Its standard output may hold a password or a token.
      const { stderr, code } = error as { stderr?: string; code?: unknown };
      const reason = stderr?.trim().split('\n').at(-1) || String(code);
      throw new Error(`"${program} ${args.slice(0, 3).join(' ')}" failed: ${reason}`, { cause: error });
    }
  };
}

/** Makes our site-admin account unless it is there, and gives a new token of it. Nobody learns its password. */
export async function mintServiceToken(command: ForgeCommand): Promise<string> {
  const rows = (await command(['admin', 'user', 'list', '--admin'])).split('\n');
  // A plain user who has taken the name makes the creation fail, and is never promoted.
  if (!rows.some((row) => row.split(/\s+/)[1] === SERVICE_ACCOUNT)) {
    const account = ['--username', SERVICE_ACCOUNT, '--email', `${SERVICE_ACCOUNT}@forgeward.invalid`];
    const password = ['--random-password', '--random-password-length', '40', '--must-change-password=false'];
    await command(['admin', 'user', 'create', '--admin', ...account, ...password]);
  }
  const name = `forgeward-${randomBytes(4).toString('hex')}`;
  const token = ['--username', SERVICE_ACCOUNT, '--token-name', name, '--scopes', 'all', '--raw'];
  const value = /^[0-9a-f]{40}$/m.exec(await command(['admin', 'user', 'generate-access-token', ...token]))?.[0];
  if (!value) throw new Error(`the forge gave no token for ${SERVICE_ACCOUNT}`);
  return value;
}
