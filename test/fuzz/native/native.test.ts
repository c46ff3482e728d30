// The C code under libFuzzer, AddressSanitizer and UndefinedBehaviorSanitizer.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ava from 'ava';
import { PARSER_SOURCES, vectorscanPrefix, WARNINGS } from '../../../hooks/build/native.ts';
import { BUILT_PACK_FOLDER } from '../../../signatures/index.ts';
import { needing } from '../../support/programs.ts';
import { mustRun, PROJECT_ROOT, run } from '../../support/run.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { makeSeeds } from './seeds.ts';

const { FUZZ_SECONDS, FUZZ_SEED = '1' } = process.env;
const RUNS = {
  objects: 20_000,
  deltas: 50_000,
  packs: 3000,
  trees: 10_000,
  refs: 5000,
  views: 5000,
  shapes: 10_000,
  differential: 4000,
};
const SANITIZERS = ['-fsanitize=fuzzer,address,undefined', '-fno-sanitize-recover=all'];

const { test } = await needing(ava, async () => {
  vectorscanPrefix();
  await mustRun('clang', ['--version']);
});
const built = scratchFolder();
const sourceOf = (name) => join(PROJECT_ROOT, 'test/fuzz/native', `${name}.c`);
let seeds;

test.before(async () => {
  const options = ['-c', '-g', '-O1', ...WARNINGS, ...SANITIZERS, `-I${vectorscanPrefix()}/include/hs`];
  await mustRun('clang', [...options, ...PARSER_SOURCES, sourceOf('harness')], { cwd: built });
  // An archive, so that a target may stand in for one of its files.
  const objects = PARSER_SOURCES.map((source) => `${basename(source, '.c')}.o`);
  await mustRun('ar', ['rcs', 'parsers.a', ...objects], { cwd: built });
  seeds = makeSeeds();
});

for (const [name, runs] of Object.entries(RUNS)) {
  (FUZZ_SECONDS ? test : test.serial)(`${name}: no input crashes the C code or breaks its promise`, async (t) => {
    const cwd = scratchFolder();
    const prefix = vectorscanPrefix();
    const libraries = [
      join(built, 'harness.o'),
      join(built, 'parsers.a'),
      `-L${prefix}/lib`,
      '-l:libhs_runtime.a',
      '-lz',
    ];
    // Older sanitizers collide with a program that the kernel has placed at random.
    const options = ['-g', '-O1', '-no-pie', ...WARNINGS, ...SANITIZERS, `-I${prefix}/include/hs`];
    await mustRun('clang', [...options, '-o', 'target', sourceOf(name), ...libraries], { cwd });
    symlinkSync(BUILT_PACK_FOLDER, join(cwd, 'pack'));
    mkdirSync(join(cwd, 'corpus'));
    seeds[name].forEach((seed, index) => writeFileSync(join(cwd, 'corpus', String(index)), seed));

    const length = FUZZ_SECONDS ? `-max_total_time=${FUZZ_SECONDS}` : `-runs=${runs}`;
    const finds = join(PROJECT_ROOT, 'build', `${name}-`);
    const args = [length, `-seed=${FUZZ_SEED}`, '-max_len=16384', '-timeout=60', `-artifact_prefix=${finds}`, 'corpus'];
    const env = {
      NODE: process.execPath,
      FULL_SCAN: fileURLToPath(new URL('full-scan.js', import.meta.url)),
      // Looking for leaks needs ptrace, which many containers forbid.
      ASAN_OPTIONS: `detect_leaks=${FUZZ_SECONDS ? 1 : 0}`,
    };
    const { code, stderr } = await run('./target', args, { cwd, env });
    t.is(code, 0, stderr.slice(-6000));
    if (FUZZ_SECONDS) t.log(/^#\d+\s+DONE.*/m.exec(stderr)?.[0]);
  });
}
