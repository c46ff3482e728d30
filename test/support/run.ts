import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const PROJECT_ROOT = fileURLToPath(new URL('../../..', import.meta.url));
export const FORGEWARD = fileURLToPath(new URL('../../cli/main.js', import.meta.url));

const ownSettings = /^(FORGEWARD_(?!TOOLS|VECTORSCAN)|GIT_(?!SSL))/;

/** The caller's own git and Forgeward settings must not reach a test. */
export const TEST_ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !ownSettings.test(name))),
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

/** Runs a program to its end and gives `{ code, stdout, stderr, output }`, whatever its exit code. */
export function run(program, args, { input = '', env = {}, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { ...options, env: { ...TEST_ENV, ...env } });
    let stdout = '';
    let stderr = '';
    child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
    child.on('error', reject);
    child.on('close', (code) => resolve({ code, stdout, stderr, output: stdout + stderr }));
    // A program may exit without reading its input.
    child.stdin.on('error', () => {});
    child.stdin.end(input);
  });
}

/** Like `run`, but throws unless the program succeeds, and gives its trimmed standard output. */
export async function mustRun(program, args, options = {}) {
  const result = await run(program, args, options);
  if (result.code !== 0) throw new Error(`${program} ${args[0]} exited ${result.code}:\n${result.output}`);
  return result.stdout.trim();
}

export function forgeward(args, options = {}) {
  return run(process.execPath, [FORGEWARD, ...args], options);
}
