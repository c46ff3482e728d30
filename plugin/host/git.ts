import { spawnSync } from 'node:child_process';
import type { Account } from './accounts.ts';

export interface GitResult {
  ok: boolean;
  stdout: string;
  output: string;
}

interface GitOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
}

const TIMEOUT_MS = 120_000;

/** Runs one git program as one account with one set of variables, as a forge does. */
export class Git {
  constructor(
    readonly program: string,
    readonly account: Account | undefined,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  try(args: string[], { input = '', env = {} }: GitOptions = {}): GitResult {
    const { error, status, stdout, stderr } = spawnSync(this.program, args, {
      ...this.account,
      cwd: '/',
      env: { PATH: process.env.PATH, LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', ...this.env, ...env },
      input,
      encoding: 'utf8',
      timeout: TIMEOUT_MS,
    });
    if (error && status === null) throw new Error(`cannot run ${this.program}: ${error.message}`, { cause: error });
    return { ok: status === 0, stdout: stdout.replace(/\n$/, ''), output: (stdout + stderr).trim() };
  }

  run(args: string[], options: GitOptions = {}): string {
    const result = this.try(args, options);
    if (!result.ok) throw new Error(`git ${args.join(' ')} failed: ${result.output}`);
    return result.stdout;
  }

  version(): string {
    return /\d+(\.\d+)+/.exec(this.run(['--version']))?.[0] ?? '0';
  }
}

export function compareVersions(left: string, right: string): number {
  return left.localeCompare(right, 'en', { numeric: true });
}
