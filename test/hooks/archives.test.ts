import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import ava from 'ava';
import { zipSync } from 'fflate';
import { programsNamed } from '../../plugin/host/files.ts';
import { builtInScanner } from '../../signatures/index.ts';
import { LIMITS } from '../../signatures/limits.ts';
import { needing } from '../support/programs.ts';
import { folderWith } from '../support/registry.ts';
import { forgeward, mustRun } from '../support/run.ts';
import { filler, sampleToken } from '../support/samples.ts';
import { protectedRepository } from './support.ts';

const { test } = await needing(ava, async () => {
  const missing = ['xz', 'bzip2', 'zstd', '7z', 'cpio', 'rpmbuild', 'dpkg-deb'].find((name) => !programsNamed(name)[0]);
  if (missing) throw new Error(`${missing} is not installed: see .ci/run`);
});

const text = () => `${filler(200)}token: ${sampleToken()}\n${filler(200)}`;
const CONTROL = 'Package: a\nVersion: 1\nArchitecture: all\nMaintainer: a\nDescription: a\n';
const SPEC =
  'Name: a\nVersion: 1\nRelease: 1\nSummary: a\nLicense: MIT\n%description\na\n%install\ncp -r %{_topdir}/d %{buildroot}\n%files\n/d\n';
const COMMIT = 'git add d && git commit -qm a';

const PACKERS = {
  xz: 'xz -c d/a.txt >out',
  bzip2: 'tar -cj d >out',
  Zstandard: 'zstd -qc d/a.txt >out',
  '7-Zip': '7z a a.7z d && mv a.7z out',
  'a zip of LZMA': '7z a -mm=lzma a.zip d && mv a.zip out',
  cpio: 'gzip d/a.txt && find d | cpio -o -H newc >out',
  'a binary cpio': 'gzip d/a.txt && find d | cpio -o >out',
  'an initramfs': '(echo control | cpio -o -H newc; find d | cpio -o -H odc | gzip) >out',
  LZMA: 'xz --format=lzma -c d/a.txt >out',
  'a .deb': 'mkdir -m 755 d/DEBIAN && cp control d/DEBIAN && dpkg-deb -b d out',
  'an RPM': 'rpmbuild -bb -D "_topdir $PWD" -D "_dbpath $PWD/db" spec && mv RPMS/*/*.rpm out',
  'a .conda': 'tar -c d | zstd -q >pkg.tar.zst && 7z a -mx0 a.zip pkg.tar.zst && mv a.zip out',
  'a git bundle': `git init -q && ${COMMIT} && grep -v token d/a.txt >b && cat b b >d/a.txt && ${COMMIT} && git bundle create out HEAD`,
  'a thin git bundle': `git init -q && mv d/a.txt b && grep -v token b >d/a.txt && ${COMMIT} && mv b d/a.txt && ${COMMIT} && git bundle create out HEAD~..HEAD`,
};

async function packed(command) {
  const cwd = folderWith({ 'd/a.txt': text(), control: CONTROL, spec: SPEC });
  await mustRun('sh', ['-c', command], { cwd });
  return readFileSync(join(cwd, 'out'));
}

test('a token is found in every kind of archive, by the hook and by scan', async (t) => {
  const files = Object.fromEntries(
    await Promise.all(Object.entries(PACKERS).map(async ([name, command]) => [name, await packed(command)])),
  );
  const { code, stdout } = await forgeward(['scan', '--format=json', '.'], { cwd: folderWith(files) });
  const { findings, unscanned } = JSON.parse(stdout);
  t.deepEqual(
    Object.keys(PACKERS).filter((name) => !findings.some(({ path }) => path === name)),
    [],
  );
  t.deepEqual([code, unscanned], [1, []]);

  const repo = await protectedRepository();
  await repo.commit({ README: 'First' });
  await repo.push();
  for (const name of Object.keys(files)) {
    await repo.commit({ file: files[name] });
    t.regex((await repo.push()).stderr, /GitHub personal access token/, name);
    await repo.git('reset', '--hard', 'HEAD~');
  }
});

test('what is encrypted or cut keeps its notice', async (t) => {
  const reasonsFor = async (command) =>
    builtInScanner()
      .scan(await packed(command))
      .notices.map(({ reason }) => reason);
  t.deepEqual(await reasonsFor('7z a -pa a.7z d && mv a.7z out'), ['encrypted']);
  t.deepEqual(await reasonsFor('7z a -pa -mhe a.7z d && mv a.7z out'), ['encrypted']);
  t.deepEqual(await reasonsFor('xz -c d/a.txt | head -c 200 >out'), ['damaged']);
});

ava('a zip is read whatever its size', (t) => {
  const zip = zipSync({ large: [Buffer.alloc(70 << 20, ' '), { level: 0 }], 'a.txt': Buffer.from(text()) });
  t.like(builtInScanner().scan(Buffer.from(zip)), { matches: [{ member: 'a.txt' }], notices: { length: 0 } });
});

ava('a part that stays unread is a failed scan, which the failure mode or a path override lets through', async (t) => {
  let deep = Buffer.from(text());
  for (let depth = 0; depth <= LIMITS.archiveDepth; depth++) deep = gzipSync(deep);
  const [strict, lenient] = [
    await protectedRepository(),
    await protectedRepository({ settings: { failureMode: 'allow' } }),
  ];
  for (const repo of [strict, lenient]) await repo.commit({ 'data/deep.gz': deep });
  const refused = await strict.push();
  t.not(refused.code, 0);
  t.regex(refused.stderr, /could not be scanned[^]*override of its path[^]*data\/deep.gz: nested deeper/);
  t.regex((await lenient.push()).stderr, /let through without a full scan/);

  const scan = () => forgeward(['scan', '--home', strict.home], { cwd: strict.work });
  t.is((await scan()).code, 2);
  await forgeward(['override', 'add', '--home', strict.home, '--all', '--path', 'data/', '--reason', 'Known']);
  t.like([await scan(), await strict.push()], [{ code: 0 }, { code: 0 }]);
});
