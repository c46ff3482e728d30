import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const SOURCES = fileURLToPath(new URL('../../../signatures/native/', import.meta.url));
const ADDON_SOURCES = ['addon', 'scanner', 'screen', 'shapes', 'views', 'git-objects', 'git-delta', 'sweep', 'run'];
const SHARED = ['-shared', '-fPIC', '-pthread', '-fvisibility=hidden', '-Wl,--exclude-libs,ALL,-z,now'];

/** The C++ driver links Vectorscan's runtime, but takes a C file for C++ unless it is told before each. */
const asC = (names: string[]): string[] => names.flatMap((name) => ['-x', 'c', `${name}.c`]);

/** The same places that get-vectorscan.sh looks in. */
function vectorscanPrefix(): string {
  const { FORGEWARD_VECTORSCAN_PREFIX, FORGEWARD_TOOLS, XDG_CACHE_HOME } = process.env;
  const tools = FORGEWARD_TOOLS || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'forgeward');
  const prefixes = [FORGEWARD_VECTORSCAN_PREFIX || '/usr', '/usr/local', join(tools, 'vectorscan')];
  const prefix = prefixes.find((folder) => existsSync(join(folder, 'include/hs/hs.h')));
  if (!prefix) throw new Error('Vectorscan is not installed (signatures/native/get-vectorscan.sh gets it)');
  return prefix;
}

/** Builds the scanner addon and the database compiler, or throws the reason. */
export function buildNative(addonPath: string, compilerPath: string): void {
  const prefix = vectorscanPrefix();
  const nodeHeaders = (createRequire(import.meta.url)('node-api-headers') as { include_dir: string }).include_dir;
  const common = ['-O2', '-s', '-Wl,--as-needed', `-I${nodeHeaders}`, `-I${prefix}/include/hs`, `-L${prefix}/lib`];
  // Vectorscan is linked statically, so that the installed hook does not depend on what a system upgrade may replace.
  const targets = [
    ['-o', addonPath, ...SHARED, ...asC(ADDON_SOURCES), '-l:libhs_runtime.a'],
    ['-o', compilerPath, ...asC(['compiler']), '-l:libhs.a'],
  ];
  for (const target of targets) {
    const args = [...common, ...target];
    const result = spawnSync(process.env.CXX || 'c++', args, { cwd: SOURCES, encoding: 'utf8' });
    if (result.status !== 0) throw new Error(`the C compiler failed: ${result.error?.message ?? result.stderr}`);
  }
}
