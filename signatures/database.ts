import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { DATABASE_COMPILER } from './index.ts';
import { anchorsOf, type Pack } from './pack.ts';

const NOBODY = 65_534;

/** Stored rules lie where the server can write, so root does not parse them. By descriptor, any user can run it. */
function runCompiler(compiler: string, input: string): SpawnSyncReturns<Buffer> {
  const options = { input, maxBuffer: Infinity };
  if (process.geteuid?.() !== 0 || process.platform !== 'linux') return spawnSync(compiler, options);
  const program = openSync(compiler, 'r');
  try {
    return spawnSync('/proc/self/fd/3', {
      ...options,
      stdio: ['pipe', 'pipe', 'pipe', program],
      uid: NOBODY,
      gid: NOBODY,
    });
  } finally {
    closeSync(program);
  }
}

/** A pack's Vectorscan database. It starts with the pack's SHA-256, so that it is never used with other rules. */
export function compileDatabase(pack: Pack, packSha256: string, compiler = DATABASE_COMPILER): Buffer {
  const input = anchorsOf(pack)
    .map(({ anchor }) => `${anchor.expression}\n`)
    .join('');
  const result = runCompiler(compiler, input);
  if (result.status !== 0) {
    throw new Error(`Vectorscan could not compile the rules: ${result.error?.message ?? result.stderr.toString()}`);
  }
  return Buffer.concat([Buffer.from(packSha256), result.stdout]);
}
