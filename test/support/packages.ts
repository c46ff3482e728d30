// The smallest package of each type that names itself inside, packed by real programs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from './registry.ts';
import { mustRun } from './run.ts';

const ZIP = 'cd d && 7z a -tzip ../out.zip . && mv ../out.zip ../out';
const TGZ = 'cd d && tar -czf ../out $(ls -A)';
const PKGINFO = 'pkgname = tool\npkgbase = tool\npkgver = 1.10.0-1\narch = x86_64\n';
const GEM =
  '--- !ruby/object:Gem::Specification\nname: tool\nversion: !ruby/object:Gem::Version\n  version: 1.10.0\nplatform: ruby\n';
const NUSPEC =
  '<package><metadata><id>Tool</id><version>1.10+b</version><authors>a</authors><description>a</description></metadata></package>';
const SPEC =
  'Name: tool\nEpoch: 2\nVersion: 1.10\nRelease: 1\nSummary: a\nLicense: MIT\n%description\na\n%install\ncp -r %{_topdir}/d %{buildroot}\n%files\n/d\n';
const CONTROL = 'Package: tool\nVersion: 1.10-1\nArchitecture: all\nMaintainer: a\nDescription: a\n';

/** For each type: the request, the files, the command that packs them, and the form field if it takes one. */
export const PACKAGE_TYPES = {
  alpine: ['PUT v3/main', { 'd/.PKGINFO': PKGINFO }, TGZ],
  arch: ['PUT core', { 'd/.PKGINFO': PKGINFO }, 'cd d && tar -c $(ls -A) | zstd -q >../out'],
  composer: ['PUT ?version=1.10.0', { 'd/composer.json': '{"name":"acme/tool"}' }, ZIP],
  conda: [
    'PUT main/any.conda',
    { 'i/info/index.json': '{"name":"tool","version":"1.10","subdir":"noarch","build":"0"}' },
    'tar -C i -c info | zstd -q >info-tool.tar.zst && tar -c d | zstd -q >pkg-tool.tar.zst && 7z a -mx0 out.zip *.zst && mv out.zip out',
  ],
  cran: ['PUT src', { 'd/tool/DESCRIPTION': 'Package: tool\nVersion: 1.10\n' }, TGZ],
  debian: ['PUT pool/stable/main/upload', { 'd/DEBIAN/control': CONTROL }, 'chmod 755 d/DEBIAN && dpkg-deb -b d out'],
  go: ['PUT upload', { 'd/example.com/tool@v1.10.0/go.mod': 'module example.com/tool\n' }, ZIP],
  helm: ['POST api/charts', { 'd/tool/Chart.yaml': 'apiVersion: v2\nname: tool\nversion: 1.10.0\n' }, TGZ, 'chart'],
  nuget: ['PUT ', { 'd/Tool.nuspec': NUSPEC }, ZIP, 'package'],
  pub: ['POST api/packages/versions/new/upload', { 'd/pubspec.yaml': 'name: tool\nversion: 1.10.0\n' }, TGZ, 'file'],
  rpm: [
    'PUT upload',
    { spec: SPEC },
    'rpmbuild -bb -D "_topdir $PWD" -D "_dbpath $PWD/db" spec && mv RPMS/*/*.rpm out',
  ],
  rubygems: ['POST api/v1/gems', { 'd/metadata': GEM }, 'cd d && gzip metadata && tar -cf ../out *'],
  chef: ['POST api/v1/cookbooks', { 'd/tool/metadata.json': '{"name":"tool","version":"1.10.0"}' }, TGZ, 'tarball'],
};

/** `[method, path after the type, body, headers]` of its upload. */
export async function packageOfType(type, content = 'Nothing') {
  const [request, files, command, field] = PACKAGE_TYPES[type];
  const cwd = folderWith({ ...files, 'd/content': content.repeat(50) });
  await mustRun('sh', ['-c', command], { cwd });
  const bytes = readFileSync(join(cwd, 'out'));
  if (!field) return [...request.split(' '), bytes, { 'content-type': 'application/octet-stream' }];
  const form = new FormData();
  form.set(field, new Blob([bytes]), 'package');
  const encoded = new Response(form);
  return [...request.split(' '), Buffer.from(await encoded.arrayBuffer()), Object.fromEntries(encoded.headers)];
}
