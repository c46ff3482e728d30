import { spawnSync } from 'node:child_process';
import { DATABASE_COMPILER } from './index.ts';
import { anchorsOf, type Pack } from './pack.ts';

/** A pack's Vectorscan database. It starts with the pack's SHA-256, so that it is never used with other rules. */
export function compileDatabase(pack: Pack, packSha256: string, compiler = DATABASE_COMPILER): Buffer {
  const input = anchorsOf(pack)
    .map(({ anchor }) => `${anchor.expression}\n`)
    .join('');
  const result = spawnSync(compiler, { input, maxBuffer: Infinity });
  if (result.status !== 0) {
    throw new Error(`Vectorscan could not compile the rules: ${result.error?.message ?? result.stderr.toString()}`);
  }
  return Buffer.concat([Buffer.from(packSha256), result.stdout]);
}
