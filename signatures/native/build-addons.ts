import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const SOURCES = fileURLToPath(new URL('../../../signatures/native/', import.meta.url));

/** The same places that get-vectorscan.sh looks in. */
function vectorscanPrefix(): string {
  const { FORGEWARD_VECTORSCAN_PREFIX, FORGEWARD_TOOLS, XDG_CACHE_HOME } = process.env;
  const tools = FORGEWARD_TOOLS || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'forgeward');
  const prefixes = [FORGEWARD_VECTORSCAN_PREFIX || '/usr', '/usr/local', join(tools, 'vectorscan')];
  const prefix = prefixes.find((folder) => existsSync(join(folder, 'include/hs/hs.h')));
  if (!prefix) throw new Error('Vectorscan is not installed (signatures/native/get-vectorscan.sh gets it)');
  return prefix;
}

/** Builds `scanner.node` and `compiler.node` in `folder`, or throws the reason. */
export function buildAddons(folder: string): void {
  const prefix = vectorscanPrefix();
  const nodeHeaders = (createRequire(import.meta.url)('node-api-headers') as { include_dir: string }).include_dir;
  const common = ['-O2', '-shared', '-fPIC', '-s', `-I${nodeHeaders}`, `-I${prefix}/include/hs`, `-L${prefix}/lib`];
  // Static, so that the installed hook does not depend on a library that a system upgrade may replace.
  const addons = {
    scanner: ['-l:libhs_runtime.a'],
    compiler: ['-l:libhs.a', ...(prefix.startsWith('/usr') ? [] : [`-Wl,-rpath,${prefix}/lib`])],
  };
  for (const [name, libraries] of Object.entries(addons)) {
    const files = ['-o', join(folder, `${name}.node`), '-x', 'c', join(SOURCES, `${name}.c`)];
    const linking = ['-Wl,--exclude-libs,ALL', '-Wl,--as-needed', ...libraries];
    const result = spawnSync(process.env.CXX || 'c++', [...common, ...files, ...linking], { encoding: 'utf8' });
    if (result.status !== 0) throw new Error(`the addon did not compile: ${result.error?.message ?? result.stderr}`);
  }
}
