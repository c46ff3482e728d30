import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import ava from 'ava';
import { zipSync } from 'fflate';
import { importSource } from '../../../../control-plane/code-security/advisories/service.ts';
import {
  advisoryDatabase,
  recordsById,
  recordsNaming,
} from '../../../../control-plane/code-security/advisories/store.ts';
import { epssScores } from '../../../../control-plane/code-security/tables.ts';
import { folderWith } from '../../../support/registry.ts';
import { withSites } from '../../../support/site.ts';
import { importRecords, osvRecord, recordFiles } from './support.ts';

const { onBoth, onSqlite } = await withSites(ava);

const zipOf = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));
const fileOf = (content) => join(folderWith({ file: content }), 'file');
const load = ({ services }, source) => importSource(services, source, { actor: 'test' });
const CSV = '#model_version:v1,score_date:2025-03-01T00:00:00+0000\ncve,epss,percentile\nCVE-2020-1000,0.5,0.9\n';

onSqlite('the command imports folders and zips, and says what there is', async (t, site) => {
  t.like(await site.forgeward('advisories', 'status'), { code: 1 });
  const record = JSON.stringify(osvRecord('T-1', 'npm', 'a', '2'), null, 1).replaceAll('\n', '\r\n');
  const folder = folderWith({ 'deep/T-1.JSON': `\ufeff${record}`, 'README.md': 'x', '.git/x.json': 'x' });
  const zip = fileOf(zipOf({ ...recordFiles(osvRecord('T-2', 'Debian:12', 'b', '2')), 'index/db.json': '{}' }));
  const { stdout } = await site.forgeward('advisories', 'import', folder, zip);
  t.regex(stdout, /1 advisories \(1 new, 0 updated\) for npm\n.* for Debian\n$/);
  t.deepEqual((await advisoryDatabase(site.services)).ecosystems, ['Debian', 'npm']);
  const missing = await site.forgeward('advisories', 'import', join(folder, 'none'));
  t.like(missing, { code: 2, stderr: `forgeward: cannot import ${folder}/none: there is no such file or folder\n` });
});

onBoth('a newer record replaces an older, and only a change moves the version', async (t, site) => {
  const { services, clock } = site;
  const at = (year, more) =>
    osvRecord('T-3', 'PyPI', 'Some_Name', '2', { modified: `${year}-01-01T00:00:00Z`, ...more });
  clock.advance(3_600_000);
  await importRecords(site, at(2022));
  const { version } = await advisoryDatabase(services);
  clock.advance(1000);
  for (const same of [at(2022), at(2021)]) t.like(await importRecords(site, same), { added: 0, updated: 0 });
  t.deepEqual((await advisoryDatabase(services)).version, version);
  t.is((await recordsNaming(services, ['PyPI/some-name'])).length, 1);

  t.like(await importRecords(site, at(2023, { withdrawn: '2023-01-01T00:00:00Z' })), { updated: 1 });
  t.deepEqual((await advisoryDatabase(services)).version, clock.now());
  t.deepEqual(await recordsNaming(services, ['PyPI/some-name']), []);
});

onSqlite('a faulty source is named, and changes nothing', async (t, site) => {
  const good = recordFiles(osvRecord('T-4', 'npm', 'a', '2'));
  const faults = [
    [folderWith({ ...good, 'Z.json': '{"id":' }), /Z\.json is not JSON/],
    [folderWith({ ...good, 'Z.json': '{"id":"Z"}' }), /Z\.json is no OSV record: modified/],
    [folderWith({}), /holds no OSV record/],
    [fileOf(zipOf(good).subarray(0, 100)), /zip is damaged/],
    [fileOf(gzipSync(CSV).subarray(0, 30)), /gzip file is damaged/],
    [fileOf(`${CSV}CVE-2020-1001,,0.5`), /line 4 is not/],
    [fileOf('<html>'), /expected OSV records/],
  ];
  for (const [source, message] of faults) await t.throwsAsync(load(site, source), { message });
  t.is((await recordsById(site.services, ['T-4'])).size, 0);
  t.is(await site.services.db.of(epssScores).count({}), 0);
});

onBoth('scores are read as published, and as a spreadsheet saves them', async (t, site) => {
  const stored = () => site.services.db.of(epssScores).findAll({});
  await load(site, fileOf(gzipSync(CSV)));
  t.deepEqual(await stored(), [
    { cve: 'CVE-2020-1000', epss: 0.5, percentile: 0.9, score_date: new Date('2025-03-01') },
  ]);
  await load(site, fileOf(Buffer.from('\ufeffPercentile;CVE;EPSS\r\n"0,8";cve-2020-1000;2,5E-01\r\n', 'utf16le')));
  t.like(await stored(), [{ epss: 0.25, percentile: 0.8 }]);
});

onSqlite('the daily job imports every source that answers, and names no credential', async (t, site) => {
  const password = crypto.randomUUID();
  const server = createServer(({ url, headers }, response) => {
    const isServed = url === '/all.zip' && headers.authorization === `Basic ${btoa(`me:${password}`)}`;
    response.writeHead(isServed ? 200 : 404).end(zipOf(recordFiles(osvRecord('T-5', 'npm', 'a', '2'))));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => server.close());
  const host = `127.0.0.1:${server.address().port}`;
  site.services.settings.FORGEWARD_ADVISORY_SOURCES = ['gone?key=1', 'all.zip'].map(
    (path) => `http://me:${password}@${host}/${path}`,
  );
  const message = `cannot import http://${host}/gone: the server answered 404`;
  await t.throwsAsync(site.runCronJob('advisories'), { message });
  t.is((await recordsById(site.services, ['T-5'])).size, 1);
});
