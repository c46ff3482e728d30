import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { barrierTo, unprivilegedAccount } from '../host/accounts.ts';
import { messageOf, programsNamed } from '../host/files.ts';
import { tryLock } from '../host/lock.ts';
import { downloadProgram } from './download.ts';
import type { PinnedProgram } from './pinned.ts';

type Report = (step: string) => void;

const run = promisify(execFile);

/** Root's servers run as another user, who usually cannot enter root's home. */
function toolsFolder(): string {
  const { FORGEWARD_TOOLS, XDG_CACHE_HOME } = process.env;
  const folder = resolve(FORGEWARD_TOOLS || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'forgeward'));
  const barrier = barrierTo(folder, unprivilegedAccount());
  if (!barrier) return folder;
  if (!FORGEWARD_TOOLS) return '/var/cache/forgeward';
  throw new Error(`servers do not run as root, and no one else can enter ${barrier}: change FORGEWARD_TOOLS`);
}

async function isUsable(program: PinnedProgram, path: string): Promise<boolean> {
  const args = [program.versionArgument ?? '--version'];
  const printed = await run(path, args, { ...unprivilegedAccount(), cwd: '/' }).catch(() => undefined);
  return program.accepts.test(printed?.stdout ?? '');
}

async function fromConda({ name, version, conda }: PinnedProgram, prefix: string, report: Report): Promise<void> {
  const [micromamba = process.env.MAMBA_EXE] = programsNamed('micromamba');
  if (!micromamba) throw new Error('micromamba is not installed');
  report(`Getting ${name} ${version} from conda-forge`);
  // A package cache of its own, so that two programs can be got at once.
  const cache = `${prefix}.packages`;
  const args = ['create', '--yes', '--quiet', '--root-prefix', cache, '--prefix', prefix, '--override-channels'];
  try {
    await run(micromamba, [...args, '-c', 'conda-forge', ...(conda.options ?? []), `${conda.package}=${version}`]);
  } catch (cause) {
    throw new Error(messageOf(cause).trim().split('\n').slice(1).slice(-3).join(' ') || 'micromamba failed', { cause });
  } finally {
    rmSync(cache, { recursive: true, force: true });
  }
}

async function fromRelease({ name, releaseUrl }: PinnedProgram, prefix: string, report: Report): Promise<void> {
  if (!releaseUrl) throw new Error('there is none for this machine');
  report(`Getting ${releaseUrl}`);
  await downloadProgram(releaseUrl, join(prefix, 'bin', name), report);
}

async function fetchInto(prefix: string, program: PinnedProgram, report: Report): Promise<void> {
  const reasons = ['PATH: it has no such version'];
  for (const [source, fetchFrom] of Object.entries({ 'conda-forge': fromConda, 'official release': fromRelease })) {
    rmSync(prefix, { recursive: true, force: true });
    try {
      await fetchFrom(program, prefix, report);
      if (await isUsable(program, join(prefix, 'bin', program.name))) return;
      reasons.push(`${source}: its build does not run here`);
    } catch (error) {
      reasons.push(`${source}: ${messageOf(error)}`);
    }
  }
  rmSync(prefix, { recursive: true, force: true });
  throw new Error(`cannot get ${program.name} ${program.version}; put it on PATH. Tried\n  ${reasons.join('\n  ')}`);
}

/** The path of a pinned program that any user can run: from PATH, else conda-forge, else its maker. */
export async function getProgram(program: PinnedProgram, report: Report = () => {}): Promise<string> {
  for (const path of programsNamed(program.name)) if (await isUsable(program, path)) return path;

  const folder = toolsFolder();
  const prefix = join(folder, `${program.name}-${program.version}`);
  const path = join(prefix, 'bin', program.name);
  const completeMark = join(prefix, '.complete');
  const isComplete = () => existsSync(completeMark) && existsSync(path);

  // Conda writes the prefix into what it installs, so it cannot be built aside and renamed: callers take turns.
  while (!isComplete()) {
    const umask = process.umask(0o022);
    let release: (() => void) | undefined;
    try {
      mkdirSync(folder, { recursive: true });
      release = tryLock(`${prefix}.lock`);
      if (release && !isComplete()) {
        await fetchInto(prefix, program, report);
        writeFileSync(completeMark, '');
      }
    } finally {
      release?.();
      process.umask(umask);
    }
    if (!release) await sleep(200);
  }
  return path;
}
