import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { builtInScanner } from '../../signatures/index.ts';
import { LIMITS } from '../../signatures/limits.ts';
import { mustRun } from '../support/run.ts';
import { filler, sampleToken } from '../support/samples.ts';
import { scratchFolder } from '../support/scratch.ts';

const scanner = builtInScanner();
const zip = (files, level = 6) => Buffer.from(zipSync(files, { level }));
const places = (bytes) => scanner.scan(bytes).matches.map(({ member, line }) => `${member}:${line}`);
const content = () => Buffer.from(`${filler(40)}token: ${sampleToken()}\n`);
const LONG_PATH = `${'folder-é/'.repeat(14)}a.yml`;

/** Packs a file at `LONG_PATH` with a real program. */
async function packedBy(command) {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, LONG_PATH, '..'), { recursive: true });
  writeFileSync(join(cwd, LONG_PATH), content());
  return Buffer.from(await mustRun('sh', ['-c', `${command} | base64`], { cwd }), 'base64');
}

const GIT_ARCHIVE = 'git init -q && git add . && git archive "$(git write-tree)" --format';
const PACKERS = [
  'tar -c --format=gnu folder-*',
  'tar -c --format=pax folder-*',
  'tar -cz --format=ustar folder-*',
  `${GIT_ARCHIVE}=zip`,
  `${GIT_ARCHIVE}=zip -0`,
  `${GIT_ARCHIVE}=tar.gz`,
];
for (const command of PACKERS) {
  test(`finds a token once, by member and line, after: ${command}`, async (t) => {
    t.deepEqual(places(await packedBy(command)), [`${LONG_PATH}:41`]);
  });
}

test('follows a jar inside a war, and every member of a concatenated gzip', (t) => {
  const jar = zip({ 'app.properties': content() });
  t.deepEqual(places(zip({ 'lib/app.jar': jar }, 0)), ['lib/app.jar!app.properties:41']);
  t.deepEqual(places(Buffer.concat([gzipSync('one\n'), gzipSync(content())])), ['undefined:42']);
});

test('opens a zip that follows a launch script, however it arrives', (t) => {
  const jar = Buffer.concat([Buffer.from(`#!/bin/sh\n${filler(300)}exit 0\n`), zip({ 'app.properties': content() })]);
  const file = scanner.open(jar.length);
  for (let at = 0; at < jar.length; at += 600) file.write(jar.subarray(at, at + 600));
  file.end();
  t.like(file.result(), { matches: { length: 1, 0: { member: 'app.properties', line: 41 } }, notices: { length: 0 } });
});

test('reads small and large members of a zip alike', (t) => {
  const large = Buffer.concat([Buffer.alloc(2 << 20, ' '), content()]);
  t.deepEqual(places(zip({ small: content(), large })), ['small:41', 'large:41']);
});

test('scans what a cut archive still holds, and says that it is cut', (t) => {
  const whole = gzipSync(Buffer.concat([content(), Buffer.from(filler(5000))]));
  t.like(scanner.scan(whole.subarray(0, 4000)), { matches: { length: 1 }, notices: [{ reason: 'damaged' }] });
  t.deepEqual(scanner.scan(zip({ a: content() }).subarray(0, -30)).notices, [{ reason: 'damaged' }]);
});

test('reads on past a gzip member whose checksum is wrong', (t) => {
  const damaged = gzipSync('first\n');
  damaged[damaged.length - 8] ^= 1;
  t.like(scanner.scan(Buffer.concat([damaged, gzipSync(content())])), {
    matches: { length: 1 },
    notices: [{ reason: 'damaged' }],
  });
});

test('names what is encrypted or compressed in another way', (t) => {
  const locked = zip({ 'a.txt': content() });
  locked[locked.lastIndexOf('PK\x01\x02') + 8] |= 1;
  t.deepEqual(scanner.scan(locked).notices, [{ reason: 'encrypted', member: 'a.txt' }]);
  const lzip = Buffer.from('LZIP\x01rest', 'latin1');
  t.deepEqual(scanner.scan(zip({ 'a.lz': lzip })).notices, [{ reason: 'unsupported', member: 'a.lz' }]);
});

test('stops at the limits on size, and says so', (t) => {
  const megabyte = gzipSync(Buffer.alloc(1 << 20, ' '));
  const bomb = Buffer.concat([gzipSync(content()), ...Array((LIMITS.expandedBytes >> 20) * 1.25).fill(megabyte)]);
  const result = scanner.scan(bomb);
  t.is(result.matches.length, 1);
  t.deepEqual(result.notices, [{ reason: 'too-large' }]);
});

test('no damage to an archive makes the scanner throw', async (t) => {
  const archives = [
    zip({ a: content(), 'b.gz': gzipSync(content()) }),
    gzipSync(content()),
    await packedBy(PACKERS[1]),
  ];
  fc.assert(
    fc.property(
      fc.constantFrom(...archives),
      fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1 }),
      (archive, edits) => {
        const damaged = Buffer.from(archive);
        for (const [at, byte] of edits) damaged[at % damaged.length] = byte;
        t.notThrows(() => scanner.scan(damaged));
      },
    ),
    { seed: 3, numRuns: 1000 },
  );
});
