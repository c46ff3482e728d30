// Sizes are claimed in a header or made with sparse files where that is enough, so that these stay quick.
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { pack } from 'tar-stream';
import { readScoresHere } from '../../control-plane/code-security/advisories/epss.ts';
import { spoolRecordsHere } from '../../control-plane/code-security/advisories/osv-files.ts';
import { importSource } from '../../control-plane/code-security/advisories/service.ts';
import { runEngine } from '../../control-plane/code-security/engines/run.ts';
import { MANIFEST } from '../../control-plane/exports/format.ts';
import { verifyArchive } from '../../control-plane/exports/verify.ts';
import { packageFetcher } from '../../control-plane/code-security/reachability/javascript/tarball.ts';
import { licenceOf } from '../../control-plane/code-security/reports/licences.ts';
import { inBatches, parseReport } from '../../control-plane/code-security/reports/parse.ts';
import { readReport } from '../../control-plane/code-security/reports/read.ts';
import { sizeGuard } from '../../control-plane/code-security/scans/scratch.ts';
import { parseRuleFile } from '../../signatures/rule-file/format.ts';
import { fileWith, tarOf } from '../fuzz/samples.ts';
import { forgeward } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';

const MIB = 2 ** 20;
const nested = (depth) => `${'['.repeat(depth)}${']'.repeat(depth)}`;

function fileOfSize(size) {
  const path = fileWith('{', 'sparse');
  truncateSync(path, size);
  return path;
}

async function archiveClaiming(name, size) {
  const archive = pack().on('error', () => {});
  archive.entry({ name, size }, () => {});
  const [header] = await once(archive, 'data');
  return gzipSync(header);
}

async function serving(t, answer) {
  const server = createServer((_request, response) => answer(response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test.serial('a report that is too deep, too slow or lists too much is refused', async (t) => {
  const parse = (depth) =>
    parseReport(
      Buffer.from(`{"bomFormat":"CycloneDX","specVersion":"1.6","components":[],"more":${nested(depth - 1)}}`),
      { scanner: 'deps' },
    );
  t.is(parse(256).components.count, 0);
  t.throws(() => parse(257), { message: 'is nested more than 256 deep' });
  t.is(inBatches(Array(200_000).fill(0), 'findings').count, 200_000);
  t.throws(() => inBatches(Array(200_001), 'findings'), { message: 'has more than 200000 findings' });
  const licences = (length) => Array.from({ length }, (_, index) => `LicenseRef-${index}`);
  t.truthy(licenceOf(licences(1000)));
  t.throws(() => licenceOf(licences(1001)), { message: /more than 1000 licences/ });
  await t.throwsAsync(readReport(fileWith('{}'), { scanner: 'deps' }, 0), { message: /seconds to read/ });
});

test.serial('advisories that are too large or too deep are refused', async (t) => {
  const spool = (path) => spoolRecordsHere({ path, isZip: false, spool: fileWith('', 'spool') });
  await t.throwsAsync(spool(fileOfSize(64 * MIB + 1)), { message: 'the file is larger than 64 MiB' });
  await t.throwsAsync(spool(fileWith(nested(257))), { message: 'the file is nested more than 256 deep' });
  t.throws(() => readScoresHere(fileOfSize(256 * MIB + 1)), { message: 'it is larger than 256 MiB' });
  const url = await serving(t, (response) => response.writeHead(200, { 'content-length': 2 ** 34 + 1 }).write('PK'));
  await t.throwsAsync(importSource({ home: scratchFolder() }, url, { actor: 'test' }), { message: /than 16 GiB$/ });
});

test.serial('a dependency that is too large is not unpacked', async (t) => {
  for (const [body, message] of [
    [Buffer.alloc(128 * MIB + 1), /it is larger than 128 MiB/],
    [await archiveClaiming('package/a.js', 64 * MIB + 1), /one of its files is larger than 64 MiB/],
    [await archiveClaiming('package/a.bin', 2048 * MIB + 1), /dependencies are larger than 2 GiB/],
  ]) {
    const fetchPackage = packageFetcher({ url: await serving(t, (response) => response.end(body)) }, scratchFolder());
    const integrity = `sha1-${hash('sha1', body, 'base64')}`;
    await t.throwsAsync(fetchPackage({ name: 'a', version: '1.0.0', path: 'node_modules/a', integrity }), { message });
  }
});

test.serial('a tree of too many files fails its scan, and an engine that writes too much is stopped', async (t) => {
  const count = sizeGuard('the tree', MIB);
  for (let file = 0; file < 1_000_000; file++) count(0);
  t.throws(() => count(0), { message: 'the tree has more than 1000000 files' });
  const engine = { name: 'syft', folder: dirname(fileWith('')), command: ['/bin/cat'], memoryMb: 256, guarded: [] };
  t.is((await runEngine(engine, ['/dev/zero'], { timeoutMs: 120_000 })).ending, 'too_much_output');
});

test.serial('a rules file that is too large is not parsed', (t) => {
  t.deepEqual(parseRuleFile('#'.repeat(16 * MIB + 1)), { faults: ['the file is larger than 16 MiB'] });
});

test.serial('an export that lists too much does not verify, nor does one with too large a trust root', async (t) => {
  const longName = gzipSync((await tarOf([{ name: 'a'.repeat(2 * MIB) }])).subarray(0, -1024));
  for (const archive of [await archiveClaiming(MANIFEST, 256 * MIB + 1), Buffer.concat(Array(129).fill(longName))]) {
    const { ok, problems } = await verifyArchive(fileWith(archive), []);
    t.deepEqual([ok, problems.at(-1).detail], [false, 'the list of its files is larger than 256 MiB']);
  }
  const url = await serving(t, (response) => response.end(Buffer.alloc(16 * MIB + 1)));
  t.like(await forgeward(['export', 'verify', fileWith(''), '--trust-root', url]), {
    code: 2,
    stderr: 'forgeward: cannot read the trust root: it is larger than 16 MiB\n',
  });
});
