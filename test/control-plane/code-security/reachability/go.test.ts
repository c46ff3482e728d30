import { copyFileSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ava from 'ava';
import { installEngine } from '../../../../control-plane/code-security/engines/install.ts';
import { analyseImage } from '../../../../control-plane/code-security/reachability/index.ts';
import { buildGo, ENGINE_HOST } from '../../../support/engines.ts';
import { folderWith } from '../../../support/npm-registry.ts';
import { needing } from '../../../support/programs.ts';

const MODULE = 'example.com/parser';

async function build(call, ...flags) {
  const cwd = folderWith({
    'go.mod': `module example.com/app\ngo 1.21\nrequire ${MODULE} v1.0.0\n`,
    'main.go': `package main\nimport "${MODULE}"\nfunc main() { ${call} }\n`,
    'vendor/modules.txt': `# ${MODULE} v1.0.0\n## explicit\n${MODULE}\n`,
    [`vendor/${MODULE}/parser.go`]:
      'package parser\ntype Reader struct{}\nfunc (r *Reader) Parse() { println(1) }\n//go:noinline\nfunc Format() { println(2) }\n',
  });
  return buildGo(cwd, ...flags);
}

const { test, got: binaries } = await needing(ava, async () => {
  await installEngine(ENGINE_HOST, 'govulncheck');
  return {
    calls: await build('new(parser.Reader).Parse()'),
    other: await build('parser.Format()'),
    stripped: await build('parser.Format()', '-ldflags=-s'),
  };
});

function findingOf(imports, fixed = '1.0.1') {
  const ranges = [{ type: 'SEMVER', events: [{ introduced: '0' }, { fixed }] }];
  const affected = [{ package: { name: MODULE, ecosystem: 'Go' }, ranges, ecosystem_specific: { imports } }];
  return { ecosystem: 'Go', package: MODULE, version: '1.0.0', advisoryId: 'GO-TEST-1', record: { affected } };
}

const PARSE = findingOf([{ path: MODULE, symbols: ['Reader.Parse'] }]);

function imageWith(...names) {
  const folder = folderWith({ 'bin/notes': 'MZ is only how this text starts' });
  for (const name of names) copyFileSync(binaries[name], join(folder, 'bin', name));
  copyFileSync('/bin/sh', join(folder, 'bin', 'sh'));
  symlinkSync(binaries.calls, join(folder, 'bin', 'outside'));
  return folder;
}

const analyse = (folder, findings = [PARSE], request = {}) =>
  analyseImage(ENGINE_HOST, { folder, findings, dbVersion: null, now: new Date(), ...request });
const verdicts = async (...args) =>
  (await analyse(...args)).map(({ verdict, level, reason_unknown }) => reason_unknown ?? `${verdict} ${level}`);

test('one binary that links the function makes it reachable, even inlined', async (t) => {
  const [result] = await analyse(imageWith('other', 'stripped', 'calls'));
  t.like(result, { verdict: 'reachable', level: 'function', engine: 'govulncheck', advisory_id: 'GO-TEST-1' });
  t.deepEqual(result.evidence, {
    binary: '/bin/calls',
    frames: [{ module: MODULE, package: MODULE, receiver: 'Reader', function: 'Parse' }],
  });
});

test('a binary without the function is unreachable only when the record names functions and matches', async (t) => {
  const findings = [
    PARSE,
    findingOf([{ path: MODULE }]),
    { ...PARSE, record: undefined },
    findingOf([{ path: `${MODULE}/unused` }]),
    findingOf([{ path: MODULE, symbols: ['Reader.Parse'] }], '0.9.0'),
    { ...PARSE, version: '0.5.0' },
    { ...PARSE, ecosystem: 'npm' },
  ];
  t.deepEqual(await verdicts(imageWith('other'), findings), [
    'unreachable function',
    'reachable import',
    'reachable import',
    'no_symbol_data',
    'engine_no_match',
    'engine_no_match',
    'unsupported_ecosystem',
  ]);
});

test('a stripped binary gives no_symbol_table, whatever the others show', async (t) => {
  t.deepEqual(await verdicts(imageWith('other', 'stripped')), ['no_symbol_table']);
});

test('an unknown verdict has a level too', async (t) => {
  const findings = [findingOf([{ path: `${MODULE}/unused` }]), { ...PARSE, version: '0.5.0' }];
  t.like(await analyse(imageWith('other'), findings), [
    { verdict: 'unknown', level: 'import' },
    { verdict: 'unknown', level: 'function' },
  ]);
});

test('a damaged binary and an overrun leave it unknown', async (t) => {
  const folder = imageWith('other');
  writeFileSync(
    join(folder, 'bin', 'damaged'),
    readFileSync(binaries.calls, 'latin1').replaceAll('Go buildinf:', 'Go damaged!:'),
    'latin1',
  );
  t.deepEqual(await verdicts(folder), ['engine_failed']);
  t.deepEqual(await verdicts(imageWith('other'), [PARSE], { budgetMs: 0 }), ['timeout']);
});
