// What scanners, advisory feeds, package managers and image builders write.
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import parseLicence from 'spdx-expression-parse';
import { stringify } from 'yaml';
import { readScoresHere } from '../../control-plane/code-security/advisories/epss.ts';
import { spoolRecordsHere } from '../../control-plane/code-security/advisories/osv-files.ts';
import { goBinaries } from '../../control-plane/code-security/reachability/go/binaries.ts';
import { readNpmLock } from '../../control-plane/code-security/reachability/javascript/npm-lock.ts';
import { readPnpmLock } from '../../control-plane/code-security/reachability/javascript/pnpm-lock.ts';
import { importsInText, readSource } from '../../control-plane/code-security/reachability/javascript/source-file.ts';
import { licenceOf } from '../../control-plane/code-security/reports/licences.ts';
import { parseReport } from '../../control-plane/code-security/reports/parse.ts';
import { packageOf } from '../../control-plane/code-security/reports/purl.ts';
import { itemsOf } from '../../control-plane/code-security/reports/read.ts';
import { ReportError } from '../../control-plane/code-security/reports/report.ts';
import { ScanFailure } from '../../control-plane/code-security/scans/failure.ts';
import { unpackLayersHere } from '../../control-plane/code-security/scans/layers.ts';
import { report, reportFile, sarif } from '../control-plane/code-security/findings/support.ts';
import { scratchFolder } from '../support/scratch.ts';
import { fuzz, orRefused, REFUSED } from './harness.ts';
import { damagedBytes, damagedJson, damagedTar, damagedText } from './mutate.ts';
import { fileWith, tarOf } from './samples.ts';

const layer = await tarOf([
  { name: 'usr/lib/a', content: 'text' },
  { name: `usr/${'é'.repeat(80)}`, content: 'more' },
]);

const policy = { allow: [], deny: ['GPL-3.0-only'], unknown: 'flag' };
const read = (content, scanner) =>
  orRefused(ReportError, () => parseReport(Buffer.from(content), { scanner, policy, mayBeWrapped: true }));

const scored = sarif([['a', 1]]);
Object.assign(scored.runs[0].results[0], {
  properties: { 'security-severity': '7.5' },
  partialFingerprints: { primaryLocationLineHash: '1f:1' },
});

const REPORTS = {
  SARIF: [
    ['sast', 'deps'],
    [scored, ...['semgrep.sarif', 'osv.sarif', 'trivy.sarif'].map(report)],
  ],
  CycloneDX: [['deps', 'licenses'], ['syft.cdx.json', 'trivy-vulnerabilities.cdx.json'].map(report)],
  SPDX: [['deps', 'licenses'], ['syft.spdx.json', 'trivy.spdx.json'].map(report)],
  Trivy: [['deps', 'licenses'], [report('trivy.json')]],
  'osv-scanner': [['deps'], [report('osv.json')]],
  wrapped: [['sast'], [{ target: { repo: 'shop' }, root: '/src', outcome: 'complete', report: scored }]],
};

for (const [format, [scanners, documents]] of Object.entries(REPORTS)) {
  fuzz(
    `a damaged ${format} report is refused, or gives what can be stored`,
    fc.tuple(damagedJson(documents), fc.constantFrom(...scanners)),
    ([text, scanner]) => {
      const parsed = read(text, scanner);
      if (parsed === REFUSED) return REFUSED;
      // As on its way out of the thread.
      const { findings, components } = structuredClone(parsed);
      const all = (batches) => (batches ? [...itemsOf(batches)].flat() : []);
      assert.equal(new Set(all(findings).map(({ fingerprint }) => fingerprint)).size, findings?.count ?? 0);
      const columns = [
        ...all(findings).flatMap((one) => [one.rule_id, one.package ?? '', one.details.title]),
        ...all(components).flatMap((one) => [one.name, one.ecosystem, one.version ?? '']),
      ];
      for (const value of columns) assert.ok(value.length <= 255 && value.isWellFormed() && !value.includes('\0'));
    },
    100,
  );
}

const osv = reportFile('osv.json');
fuzz('a gzipped report reads whole or not at all', damagedBytes([gzipSync(osv)]), (bytes) => {
  const parsed = read(bytes, 'deps');
  return parsed === REFUSED ? REFUSED : assert.deepEqual(parsed, read(osv, 'deps'));
});

const licences = damagedText(
  ['(MIT OR Apache-2.0) AND ISC', 'GPL-2.0+ WITH Classpath-exception-2.0', 'Own terms'],
  [' OR ', ' AND ', ' WITH ', 'LicenseRef-', 'DocumentRef-a:'],
);
fuzz('any licence names make an SPDX expression', fc.array(licences, { maxLength: 3 }), (names) => {
  const licence = licenceOf(names);
  return licence === null ? REFUSED : void parseLicence(licence);
});

fuzz(
  'a package URL has one spelling',
  damagedText(['pkg:npm/%40acme/web@1.0.0?a=b#c', 'pkg:maven/org.acme/web@1', 'pkg:deb/debian/libc@2:1+b1']),
  (purl) => {
    const found = packageOf(purl);
    // The library encodes a plus sign in a type, and then misreads it. No ecosystem has one.
    return found && !found.ecosystem.includes('+') ? assert.equal(packageOf(found.purl)?.purl, found.purl) : REFUSED;
  },
);

const epss =
  '#model_version:v1,score_date:2099-01-02T00:00:00+0000\ncve,epss,percentile\nCVE-2099-1001,0.5,0.9\nCVE-2099-1002,0.01,0.2\n';
fuzz('EPSS scores are shares of CVEs', fc.oneof(damagedText([epss]), damagedBytes([gzipSync(epss)])), (content) => {
  const scores = orRefused(ScanFailure, () => readScoresHere(fileWith(content)));
  if (scores === REFUSED) return REFUSED;
  for (const [cve, ...shares] of [...itemsOf(scores)].flat()) {
    assert.ok(cve.startsWith('CVE-') && shares.every((share) => share >= 0 && share <= 1));
  }
});

const advisory = {
  id: 'ACME-2099-1',
  modified: '2099-01-02T00:00:00Z',
  aliases: ['CVE-2099-1001'],
  database_specific: { severity: 'HIGH' },
  affected: [
    {
      package: { ecosystem: 'npm', name: 'quill-pad' },
      ranges: [{ type: 'SEMVER', events: [{ introduced: '0' }, { fixed: '1.3.0' }] }],
    },
  ],
};
const advisoryZip = zipSync({ 'a.json': Buffer.from(JSON.stringify(advisory)) }, { mtime: '2020-01-01T12:00:00' });
fuzz(
  'an OSV record is refused, or has an id and a time',
  fc.oneof(damagedJson([advisory]), damagedBytes([advisoryZip])),
  async (content) => {
    const request = { path: fileWith(content), isZip: Buffer.isBuffer(content), spool: fileWith('', 'spool') };
    if ((await orRefused(ScanFailure, () => spoolRecordsHere(request))) === REFUSED) return REFUSED;
    const { id, modified_ms } = JSON.parse(readFileSync(request.spool, 'utf8').split('\n')[0]);
    assert.ok(id && Number.isInteger(modified_ms));
  },
);

const npmLock = {
  lockfileVersion: 3,
  packages: {
    '': { dependencies: { a: '^1.0.0' } },
    'node_modules/a': { version: '1.0.0', integrity: 'sha512-a' },
    'node_modules/own': { link: true, resolved: 'packages/own' },
  },
};
const pnpmLock = {
  lockfileVersion: '9.0',
  importers: { '.': { dependencies: { a: { version: '1.0.0' }, own: { version: 'link:packages/own' } } } },
  packages: { 'a@1.0.0': { resolution: { integrity: 'sha512-a' } }, 'b@2.0.0': { resolution: { directory: 'b' } } },
  snapshots: { 'a@1.0.0': { dependencies: { b: '2.0.0(c@1.0.0)' } }, 'b@2.0.0(c@1.0.0)': {} },
};
for (const [name, readLock, inputs] of [
  [
    'package-lock.json',
    readNpmLock,
    fc.oneof(damagedJson([npmLock]), damagedText([JSON.stringify(npmLock)], ['../../'])),
  ],
  [
    'pnpm-lock.yaml',
    readPnpmLock,
    fc.oneof(damagedJson([pnpmLock]), damagedText([stringify(pnpmLock)], ['../../', '*a ', '&a '])),
  ],
] as const) {
  fuzz(
    `${name} names no place outside the repository`,
    inputs,
    (text) => {
      // The caller words a SyntaxError itself.
      const installation = orRefused([Error, SyntaxError], () => readLock(`web/${name}`, text));
      if (installation === REFUSED) return REFUSED;
      for (const { path, target = path } of [...installation.packages, ...installation.links]) {
        for (const place of [path, target]) assert.doesNotMatch(place, /^\/|(^|\/)\.\.(\/|$)/);
      }
    },
    80,
  );
}

const source =
  "import a, { b } from 'a';\nexport * from './c';\nconst d = require(`d`)[e];\nawait import('f/' + g); // h\n";
fuzz(
  'any source text gives its imports, or counts as unread',
  damagedText([source], ['require(', 'import ', '/*', '${', '<a>']),
  (text) => {
    assert.ok(Array.isArray(importsInText(text)));
    return readSource(text) ?? REFUSED;
  },
);

const elf = Buffer.alloc(160);
elf.write('\x7fELF\x02\x01');
for (const [at, value] of [
  [0x28, 64],
  [0x3a, 64],
  [64 + 0x18, 128],
  [64 + 0x20, 32],
])
  elf[at] = value;
elf.write('\0.text\0.go.buildinfo\0', 128);
const programs = scratchFolder();
fuzz(
  'a damaged ELF file is called Go only if it names that section',
  damagedBytes([elf]),
  async (bytes) => {
    writeFileSync(join(programs, 'program'), bytes);
    for await (const { isCertain } of goBinaries(programs))
      if (isCertain) return assert.ok(bytes.includes('.go.buildinfo'));
    return REFUSED;
  },
  100,
);

const entry = fc.record({
  name: damagedText(['usr/lib/a', 'usr/.wh.lib', 'usr/.wh..wh..opq', '../outside', '/usr']).map(
    (name) => name.slice(0, 300) || 'a',
  ),
  type: fc.constantFrom('file', 'directory', 'symlink', 'link'),
  linkname: fc.constantFrom('usr/lib/a', '../outside', '/', '..'),
});
const images = scratchFolder();
fuzz(
  'a layer is unpacked inside its folder, or refused',
  fc.oneof(damagedTar([layer]), damagedBytes([gzipSync(layer)]), fc.array(entry, { maxLength: 4 })),
  async (given) => {
    rmSync(images, { recursive: true });
    mkdirSync(images);
    writeFileSync(join(images, 'outside'), 'kept');
    const layers = [fileWith(layer, 'lower'), fileWith(Buffer.isBuffer(given) ? given : await tarOf(given))];
    const result = await orRefused(ScanFailure, () =>
      unpackLayersHere({ layers, into: join(images, 'root'), maxBytes: 2 ** 20 }),
    );
    assert.deepEqual(readdirSync(images).sort(), ['outside', 'root']);
    assert.equal(readFileSync(join(images, 'outside'), 'utf8'), 'kept');
    assert.ok(!readdirSync(images, { recursive: true, withFileTypes: true }).some((found) => found.isSymbolicLink()));
    return result;
  },
  80,
);
