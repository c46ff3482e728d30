import { execFile } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expandExample } from '../../signatures/examples.ts';

const madeUpCredential = (): string => `GITHUB_TOKEN=${expandExample('ghp_{{alnum:36}}', randomInt(2 ** 32))}`;

/** Must not block: the site root that git talks to is served by this same process. */
function git(folder: string, ...args: string[]): Promise<{ ok: boolean; output: string }> {
  const env = { PATH: process.env.PATH, HOME: folder, LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0' };
  const author = ['-c', 'user.name=Demo', '-c', 'user.email=demo@example.com'];
  return new Promise((resolve) => {
    execFile('git', [...author, ...args], { cwd: folder, env }, (error, stdout, stderr) =>
      resolve({ ok: !error, output: (stdout + stderr).trim() }),
    );
  });
}

/** Makes one push that is accepted and one that is rejected, printing both as a developer would see them. */
export async function showPushes(cloneUrl: string, print: (text: string) => void): Promise<void> {
  const clone = mkdtempSync(join(tmpdir(), 'forgeward-'));
  const step = async (...args: string[]) => {
    const { ok, output } = await git(clone, ...args);
    if (!ok) throw new Error(`git ${args[0]} failed in the demo's repository: ${output}`);
  };
  const push = async (title: string, file: string, line: string) => {
    appendFileSync(join(clone, file), `${line}\n`);
    await step('add', file);
    await step('commit', '--message', `Update ${file}`);
    const result = await git(clone, 'push', 'origin', 'HEAD:refs/heads/main');
    print(`\n${title}\n\n${`$ git push\n${result.output}`.replace(/^/gm, '    ').replace(/ +$/gm, '')}`);
    return result;
  };
  try {
    await step('clone', '--quiet', cloneUrl, '.');
    const clean = await push(
      'A clean push is accepted:',
      'README.md',
      `Pushed by the demo at ${new Date().toISOString()}.`,
    );
    if (!clean.ok) throw new Error('the clean push was not accepted');
    const leaking = await push('A push with a made-up credential is rejected:', '.env', madeUpCredential());
    if (!leaking.output.includes('Forgeward rejected')) throw new Error('Forgeward did not reject the credential');
  } finally {
    rmSync(clone, { recursive: true, force: true });
  }
}

export function instructionsFor(cloneUrl: string): string {
  return [
    `git clone ${cloneUrl} && cd playground`,
    `echo "TOKEN=ghp_$(node -p 'crypto.randomUUID().replaceAll("-", "x")')" > my.env`,
    'git add my.env && git commit -m "Try it" && git push',
  ]
    .map((line) => `    ${line}`)
    .join('\n');
}
