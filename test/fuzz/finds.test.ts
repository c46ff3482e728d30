// The smallest input for each fault that fuzzing, or reading a parser for it, has shown.
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { deflateRawSync, gzipSync } from 'node:zlib';
import test from 'ava';
import { zipSync } from 'fflate';
import { readPnpmLock } from '../../control-plane/code-security/reachability/javascript/pnpm-lock.ts';
import { parseReport } from '../../control-plane/code-security/reports/parse.ts';
import { globMatcher } from '../../hooks/policy/overrides.ts';
import { readOperatorPolicy } from '../../hooks/policy/read.ts';
import { AppIni } from '../../plugin/app-ini.ts';
import { openEnvelope } from '../../plugin/package-uploads.ts';
import { analysePattern } from '../../signatures/anchors.ts';
import { inflater } from '../../signatures/archives/inflate.ts';
import { builtInScanner } from '../../signatures/index.ts';
import { checkRuleFile } from '../../signatures/rule-file/check.ts';
import { sarif } from '../control-plane/code-security/findings/support.ts';
import { filler, sampleToken } from '../support/samples.ts';
import { bounded } from './harness.ts';
import { fileWith, tarOf } from './samples.ts';

const scanner = builtInScanner();
const text = Buffer.from(`token: ${sampleToken()}\n`);
const joined = (...parts) => Buffer.concat(parts);

function outcomeOf(bytes) {
  const { matches, notices } = scanner.scan(bytes);
  return [...matches.map(() => 'found'), ...notices.map(({ reason }) => reason)].join();
}

function flipped(bytes, at) {
  const copy = Buffer.from(bytes);
  copy[at < 0 ? copy.length + at : at] ^= 1;
  return copy;
}

test('zeros after a gzip file are padding, and anything after those is damage', (t) => {
  for (const zeros of [1, 3, 4, 11, 512, 3 << 20]) {
    t.is(outcomeOf(joined(gzipSync(text), Buffer.alloc(zeros))), 'found');
    t.is(outcomeOf(joined(gzipSync(text), gzipSync(''), Buffer.alloc(zeros))), 'found');
  }
  t.is(outcomeOf(joined(gzipSync(text), Buffer.alloc(512), gzipSync('more'))), 'found,damaged');
  t.is(outcomeOf(gzipSync(joined(Buffer.alloc(100_000), text, Buffer.alloc(100_000)), { level: 0 })), 'found');
});

test('a gzip member with a wrong checksum, or cut in its header or trailer, is damaged', (t) => {
  const member = gzipSync('plain');
  t.is(outcomeOf(flipped(member, -8)), 'damaged');
  t.is(outcomeOf(joined(flipped(member, -8), member)), 'damaged');
  t.is(outcomeOf(member.subarray(0, -5)), 'damaged');
  t.is(outcomeOf(joined(member, member.subarray(0, 10))), 'damaged');
  t.is(outcomeOf(joined(Buffer.from('1f8b08ffffffffffffffffff', 'hex'), Buffer.alloc(20))), 'damaged');
});

test('a zip member with a wrong checksum, or whose size was zeroed, is damaged', (t) => {
  for (const [content, level] of [
    ['plain', 0],
    ['plain', 6],
    [filler(50_000), 1],
  ]) {
    const zip = Buffer.from(zipSync({ a: Buffer.from(content) }, { level }));
    const index = zip.lastIndexOf('PK\x01\x02');
    t.is(outcomeOf(zip), '');
    t.is(outcomeOf(flipped(zip, index + 16)), 'damaged');
    t.is(outcomeOf(zip.fill(0, index + 20, index + 24)), 'damaged');
  }
});

test('a zip whose index was blanked in part is damaged', (t) => {
  const zip = Buffer.from(zipSync({ a: text }));
  const index = zip.lastIndexOf('PK\x01\x02');
  t.is(outcomeOf(zip.fill(0, index + 4, index + 46)), 'damaged');
});

test('inflating gives up on input that gives no output', (t) => {
  const notices = [];
  const visitor = {
    member: () => ({ write() {}, end() {} }),
    notice: (why) => notices.push(why),
    mayExpand: () => true,
  };
  inflater('raw', visitor).write(joined(deflateRawSync('a'), Buffer.alloc(2 << 20)));
  inflater('gzip', visitor).write(joined(Buffer.from('1f8b0808', 'hex'), Buffer.alloc(2 << 20, 'a')));
  t.deepEqual(notices, ['damaged', 'damaged']);
});

test('a tar with a changed or cut header is damaged', async (t) => {
  const tar = await tarOf([
    { name: 'a', content: 'plain' },
    { name: 'b.gz', content: gzipSync(text) },
  ]);
  t.is(outcomeOf(tar), 'found');
  // The first member now swallows the second.
  t.is(
    outcomeOf(flipped(tar, 124 + 7))
      .split(',')
      .at(-1),
    'damaged',
  );
  t.is(outcomeOf(tar.subarray(0, 1024 + 200)), 'damaged');
});

test('a rules file that would exhaust the stack or the memory has a fault that says so', (t) => {
  const faultsOf = (written) => checkRuleFile(written, { rules: [], engines: [], fixedIds: [] }).faults.join();
  const withRule = (pattern, matches) => JSON.stringify({ rules: [{ id: 'a', pattern, examples: { matches } }] });
  t.regex(faultsOf(`${'a: '.repeat(20_000)}\nb: 1`), /nested too deeply/);
  t.regex(faultsOf(withRule(`acme${'(?:'.repeat(5000)}${')'.repeat(5000)}`, 'acme')), /nested too deeply/);
  t.regex(faultsOf(withRule('acme_[a-z]{9}', 'acme_{{hex:2000000000}}')), /more than 16384 random characters/);
});

test('a pattern with a long literal is compiled', async (t) => {
  const { anchors } = await bounded(() => analysePattern(new RegExp('ab'.repeat(4000))));
  t.deepEqual(anchors[0].literals, ['ab'.repeat(6)]);
});

test('a score that is an object is no score', (t) => {
  const report = sarif([['a', 1, 'note']]);
  report.runs[0].results[0].properties = { 'security-severity': { toString: 0 } };
  const { findings } = parseReport(Buffer.from(JSON.stringify(report)), { scanner: 'sast' });
  t.like(JSON.parse(findings.batches[0]), [{ severity: 'low' }]);
});

test("a pnpm lockfile's fault is in our words, which do not quote it", (t) => {
  t.throws(() => readPnpmLock('pnpm-lock.yaml', 'lockfileVersion: *private'), { message: /^it is .* an alias/ });
});

test('an upload that is cut short, or whose file cannot be kept, is refused and leaves nothing waiting', async (t) => {
  const open = (type, body, keep = buffer) =>
    openEnvelope(type, 'multipart/form-data; boundary=edge', Readable.from([Buffer.from(body)]), keep);
  const form = '--edge\r\nContent-Disposition: form-data; name="content"; filename="a"\r\n\r\ncontent';
  await t.throwsAsync(open('pypi', form), { message: /end of form/ });
  const refuse = () => Promise.reject(new Error('no room'));
  await t.throwsAsync(open('pypi', `${form}\r\n--edge--\r\n`, refuse), { message: 'no room' });
  await t.throwsAsync(open('cargo', '\x02\0\0\0{}\x09\0\0\0half'), { message: 'it is cut short' });
});

test('a value of several lines in app.ini comes back whole', (t) => {
  const written = '[webhook]\nALLOWED_HOST_LIST = """a,\n\nb"""\nNEXT = 1\n';
  const file = new AppIni(Buffer.from(written));
  file.claim('webhook', 'ALLOWED_HOST_LIST', 'ours');
  t.is(file.getSetAside('webhook', 'ALLOWED_HOST_LIST'), 'a,\n\nb');
  file.release('webhook', 'ALLOWED_HOST_LIST');
  t.is(String(file.toBuffer()), written);
});

test('an override for no path, or with a scope that would read as every repository, makes its file damaged', (t) => {
  const override = { id: '1', kind: 'path', path_pattern: 'a', expires_at: '2099-01-01', scope: { owner: 'acme' } };
  const read = (fields) =>
    readOperatorPolicy(fileWith(JSON.stringify({ version: 1, overrides: [{ ...override, ...fields }] })));
  t.deepEqual(read({}).overrides, [override]);
  for (const fields of [
    { path_pattern: '/' },
    { scope: 'acme' },
    { scope: [] },
    { scope: 7 },
    { scope: { ownr: 'acme' } },
  ]) {
    t.throws(() => read(fields), { message: /is damaged/ });
  }
});

test("a plus sign after a bracket in an override's path is itself", (t) => {
  t.deepEqual(['(a)+b', '(a))b'].map(globMatcher('(a)+b')), [true, false]);
});
