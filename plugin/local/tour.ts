import { randomInt } from 'node:crypto';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expandExample } from '../../signatures/examples.ts';
import { Git } from '../host/git.ts';

const madeUpCredential = (): string => `GITHUB_TOKEN=${expandExample('ghp_{{alnum:36}}', randomInt(2 ** 32))}`;

/** Makes one push that is accepted and one that is rejected, printing both as a developer would see them. */
export function showPushes(cloneUrl: string, print: (text: string) => void): void {
  const clone = mkdtempSync(join(tmpdir(), 'forgeward-'));
  const git = new Git('git', undefined, { HOME: clone });
  const inClone = ['-C', clone, '-c', 'user.name=Demo', '-c', 'user.email=demo@example.com'];
  const push = (title: string, file: string, line: string) => {
    appendFileSync(join(clone, file), `${line}\n`);
    git.run([...inClone, 'add', file]);
    git.run([...inClone, 'commit', '--message', `Update ${file}`]);
    const result = git.try([...inClone, 'push', 'origin', 'HEAD:refs/heads/main']);
    print(`\n${title}\n\n${`$ git push\n${result.output}`.replace(/^/gm, '    ').replace(/ +$/gm, '')}`);
    return result;
  };
  try {
    const cloned = git.try(['clone', '--quiet', cloneUrl, clone]);
    if (!cloned.ok) throw new Error(`cannot clone the demo's repository: ${cloned.output}`);
    const clean = push('A clean push is accepted:', 'README.md', `Pushed by the demo at ${new Date().toISOString()}.`);
    if (!clean.ok) throw new Error('the clean push was not accepted');
    const leaking = push('A push with a made-up credential is rejected:', '.env', madeUpCredential());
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
