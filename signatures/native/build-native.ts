import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const SOURCES = fileURLToPath(new URL('../../../signatures/native/', import.meta.url));
const COMMON_SOURCES = 'scanner screen shapes views git-objects git-delta git-store git-refs git-trees git-log'.split(
  ' ',
);
const ADDON_SOURCES = ['addon', 'git-exports', 'sweep', 'run'];
const COMPILE = ['-c', '-O2', '-fPIC', '-pthread', '-fvisibility=hidden', '-ffunction-sections'];
const SHARED = ['-shared', '-pthread', '-Wl,--exclude-libs,ALL,-z,now'];

/** The C++ driver links Vectorscan's runtime, but takes a C file for C++ unless it is told before each. */
const asC = (names: string[]): string[] => names.flatMap((name) => ['-x', 'c', join(SOURCES, `${name}.c`)]);

/** The same places that get-vectorscan.sh looks in. */
function vectorscanPrefix(): string {
  const { FORGEWARD_VECTORSCAN_PREFIX, FORGEWARD_TOOLS, XDG_CACHE_HOME } = process.env;
  const tools = FORGEWARD_TOOLS || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'forgeward');
  const prefixes = [FORGEWARD_VECTORSCAN_PREFIX || '/usr', '/usr/local', join(tools, 'vectorscan')];
  const prefix = prefixes.find((folder) => existsSync(join(folder, 'include/hs/hs.h')));
  if (!prefix) throw new Error('Vectorscan is not installed (signatures/native/get-vectorscan.sh gets it)');
  return resolve(prefix);
}

function compile(args: string[], cwd: string): void {
  const result = spawnSync(process.env.CXX || 'c++', args, { cwd, encoding: 'utf8' });
  if (result.status !== 0) throw new Error(`the C compiler failed: ${result.error?.message ?? result.stderr}`);
}

/** Builds the scanner addon, the database compiler and, if it can, the gate. Otherwise it throws the reason. */
export function buildNative(addonPath: string, compilerPath: string, gatePath?: string): void {
  const prefix = vectorscanPrefix();
  const nodeHeaders = (createRequire(import.meta.url)('node-api-headers') as { include_dir: string }).include_dir;
  const work = mkdtempSync(join(tmpdir(), 'forgeward-build-'));
  // Vectorscan is linked statically, so that the installed hook does not depend on what a system upgrade may replace.
  const link = (path: string, names: string[], options: string[]): void => {
    const objects = names.map((name) => `${name}.o`);
    compile(['-s', '-Wl,--as-needed', `-L${prefix}/lib`, '-o', resolve(path), ...objects, ...options], work);
  };
  try {
    const sources = asC([...COMMON_SOURCES, ...ADDON_SOURCES, 'compiler', 'gate']);
    compile([...COMPILE, `-I${nodeHeaders}`, `-I${prefix}/include/hs`, ...sources], work);
    link(addonPath, [...COMMON_SOURCES, ...ADDON_SOURCES], [...SHARED, '-l:libhs_runtime.a']);
    link(compilerPath, ['compiler'], ['-l:libhs.a']);
    try {
      // Unused sections hold the calls into Node. zlib is there wherever git is, but its header and link may not be.
      if (gatePath)
        link(gatePath, [...COMMON_SOURCES, 'gate'], ['-Wl,--gc-sections', '-l:libhs_runtime.a', '-l:libz.so.1']);
    } catch (error) {
      console.error(`Building without the gate: ${(error as Error).message}`);
    }
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
