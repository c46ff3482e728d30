import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { installEngine } from '../../control-plane/code-security/engines/install.ts';
import { getProgram } from '../../plugin/programs/get.ts';
import { GO, needing } from './programs.ts';
import { mustRun } from './run.ts';

const { FORGEWARD_TOOLS, XDG_CACHE_HOME } = process.env;
const tools = resolve(FORGEWARD_TOOLS || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'forgeward'));

/** Settings with which a site finds the engines that all tests share. */
export const ENGINE_SETTINGS = { FORGEWARD_ENGINES_DIR: join(tools, 'engines') };

export const ENGINE_HOST = { home: tools, settings: ENGINE_SETTINGS };

/** `const { test, engines: [syft] } = await needingEngines(ava, 'syft')` */
export async function needingEngines(ava, ...names) {
  const { test, got = [] } = await needing(ava, () =>
    Promise.all(names.map((name) => installEngine(ENGINE_HOST, name))),
  );
  return { test, engines: got };
}

/** Builds the Go program in `cwd`, and gives the binary's path. */
export async function buildGo(cwd, ...flags) {
  const env = { CGO_ENABLED: '0', GOTOOLCHAIN: 'local' };
  await mustRun(await getProgram(GO), ['build', '-trimpath', '-o', 'app', ...flags], { cwd, env });
  return join(cwd, 'app');
}
