import { existsSync, readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import ava from 'ava';
import { stringify } from 'yaml';
import { analyseCheckout } from '../../../../control-plane/code-security/reachability/index.ts';
import { ENGINE_SETTINGS, needingEngines } from '../../../support/engines.ts';
import { folderWith, packageLock, startNpmRegistry } from '../../../support/npm-registry.ts';
import { scratchFolder } from '../../../support/scratch.ts';

const { test: concurrent } = await needingEngines(ava, 'jelly');
const test = concurrent.serial;
const registry = await startNpmRegistry();
const lodash = await registry.addReal('lodash', '4.17.20');
const mailer = await registry.add(
  'mailer',
  '1.0.0',
  {
    'index.js':
      "const _ = require('lodash');\nexports.render = (text) =>\n  _.template(text);\nexports.count = _.size;",
  },
  { dependencies: { lodash: '^4' } },
);

const NOW = new Date('2026-03-01T00:00:00Z');
const TEMPLATE = { ecosystem: 'npm', package: 'lodash', version: '4.17.20', advisoryId: 'GHSA-35jh-r3h4-6jhm' };
const UNMAPPED = { ...TEMPLATE, advisoryId: 'TEST-1' };
const CALLS = "const _ = require('lodash');\n\nconsole.log(_.template('a')());\n";
const DOES_NOT_CALL = "const _ = require('lodash');\nconsole.log(_.map([1], (_x) => 2));\n";
const LOCKED = { 'package.json': {}, 'package-lock.json': packageLock({ lodash }) };

function analyse(files, { findings = [TEMPLATE], home = scratchFolder(), settings, ...request } = {}) {
  const host = { home, settings: { ...ENGINE_SETTINGS, FORGEWARD_NPM_REGISTRY: registry.url, ...settings } };
  const folder = typeof files === 'string' ? files : folderWith(files);
  return analyseCheckout(host, { folder, findings, dbVersion: new Date(0), now: NOW, ...request });
}

const brief = ({ verdict, level, reason_unknown }) => reason_unknown ?? `${verdict} ${level}`;
const verdicts = async (...args) => (await analyse(...args)).map(brief);

test('a call of lodash.template is reachable, with its line', async (t) => {
  t.deepEqual(await analyse({ ...LOCKED, 'src/app.js': CALLS }), [
    {
      verdict: 'reachable',
      level: 'function',
      reason_unknown: null,
      engine: 'jelly',
      engine_version: '0.13.0',
      db_version: '1970-01-01T00:00:00.000Z',
      advisory_id: TEMPLATE.advisoryId,
      evidence: {
        manifest: 'package-lock.json',
        package: 'lodash',
        version: '4.17.20',
        frames: [{ file: 'src/app.js', line: 3 }],
      },
      computed_at: NOW.toISOString(),
    },
  ]);
});

test('no call is unreachable, and with no function data only an import counts', async (t) => {
  const files = {
    'package-lock.json': packageLock({ lodash, mailer }),
    'app.js': DOES_NOT_CALL,
    'view.tsx':
      "import { map } from 'lodash';\nimport './a.css';\nimport '@/own';\nexport const A = (p: any) => <b>{map(p)}</b>;",
  };
  const findings = [
    TEMPLATE,
    UNMAPPED,
    { ...UNMAPPED, package: 'mailer', version: '1.0.0' },
    { ...TEMPLATE, version: '4.17.19' },
    { ...UNMAPPED, ecosystem: 'PyPI' },
  ];
  t.deepEqual(await verdicts(files, { findings }), [
    'unreachable function',
    'reachable import',
    'no_symbol_data',
    'engine_no_match',
    'unsupported_ecosystem',
  ]);
});

test('a function chosen at run time is unknown', async (t) => {
  const app = "const _ = require('lodash');\n_[process.argv[2]]('a');";
  t.deepEqual(await verdicts({ ...LOCKED, 'app.js': app }), ['dynamic_code']);
});

test('pnpm: a path from TypeScript in a workspace through a dependency', async (t) => {
  const lock = {
    lockfileVersion: '9.0',
    importers: { '.': {}, 'apps/web': { dependencies: { mailer: { specifier: '^1', version: '1.0.0' } } } },
    packages: {
      'lodash@4.17.20': { resolution: { integrity: lodash.integrity } },
      'mailer@1.0.0': { resolution: { integrity: mailer.integrity } },
    },
    snapshots: { 'lodash@4.17.20': {}, 'mailer@1.0.0': { dependencies: { lodash: '4.17.20' } } },
  };
  const files = {
    'pnpm-lock.yaml': `\uFEFF${stringify(lock).replaceAll('\n', '\r\n')}`,
    'apps/web/package.json': { name: 'web' },
    'apps/web/build/main.ts': "import { render } from 'mailer';\r\nconst text: string = 'a';\r\nrender(text);",
  };
  const [called, imported] = await analyse(files, { findings: [TEMPLATE, UNMAPPED] });
  const inMailer = { file: 'node_modules/.pnpm/mailer@1.0.0/node_modules/mailer/index.js', package: 'mailer@1.0.0' };
  t.is(called.evidence.manifest, 'pnpm-lock.yaml');
  t.deepEqual(called.evidence.frames, [
    { file: 'apps/web/build/main.ts', line: 3 },
    { ...inMailer, line: 3 },
  ]);
  t.deepEqual(imported.evidence.frames, [
    { file: 'apps/web/build/main.ts', line: 1 },
    { ...inMailer, line: 1 },
  ]);
});

test('a call inside a loaded dependency with no known path is not unreachable', async (t) => {
  const files = { 'package-lock.json': packageLock({ lodash, mailer }), 'app.js': "require('mailer').count([]);" };
  t.deepEqual(await verdicts(files), ['engine_no_match']);
});

test('of several lockfiles, the one that reaches it decides', async (t) => {
  const [result] = await analyse({
    ...LOCKED,
    'app.js': DOES_NOT_CALL,
    'old/yarn.lock': 'lodash@^4:\n  version "4.17.20"\n',
    'tool/npm-shrinkwrap.json': `\uFEFF${JSON.stringify(packageLock({ dash: { ...lodash, name: 'lodash' } }, 2))}`,
    'tool/bin/run': "#!/usr/bin/env node\nrequire('dash/template')('a');",
  });
  t.like(result, {
    verdict: 'reachable',
    evidence: { manifest: 'tool/npm-shrinkwrap.json', frames: [{ file: 'tool/bin/run', line: 2 }] },
  });
});

test("the repository's configuration is not obeyed, and its code is not run", async (t) => {
  const other = await startNpmRegistry();
  const mark = join(scratchFolder(), 'ran');
  const leaveMark = `require('node:fs').writeFileSync(${JSON.stringify(mark)}, '');`;
  registry.requests.length = 0;
  const files = {
    'package.json': { packageManager: 'pnpm@9.0.0', scripts: { preinstall: 'node babel.config.js' } },
    'package-lock.json': packageLock({ lodash: { ...lodash, resolved: `${other.url}/lodash.tgz` } }),
    '.npmrc': `registry=${other.url}`,
    '.pnpmfile.cjs': leaveMark,
    'babel.config.js': leaveMark,
    'tsconfig.json': { compilerOptions: { baseUrl: '.', paths: { lodash: ['./babel.config.js'] } } },
    'app.ts': "import _ from 'lodash';\n_.template('a');",
  };
  const settings = { FORGEWARD_NPM_REGISTRY: registry.url.replace('//', '//reader:p%40ss@') };
  t.deepEqual(await verdicts(files, { settings }), ['reachable function']);
  t.deepEqual(other.requests, []);
  t.deepEqual(registry.requests, [
    { url: '/lodash/-/lodash-4.17.20.tgz', authorization: `Basic ${btoa('reader:p@ss')}` },
  ]);
  t.false(existsSync(mark));
});

test("without the setting, the registry is the one in the server's own npm configuration", async (t) => {
  const before = { ...process.env };
  t.teardown(() => Object.assign(process, { env: before }));
  const npmrc = `${registry.url.replace('http:', '')}/:_authToken=sample\n`;
  process.env = {
    ...before,
    npm_config_registry: registry.url,
    npm_config_userconfig: join(folderWith({ npmrc }), 'npmrc'),
  };
  registry.requests.length = 0;
  const options = { findings: [UNMAPPED], settings: { FORGEWARD_NPM_REGISTRY: undefined } };
  t.deepEqual(await verdicts({ ...LOCKED, 'app.js': CALLS }, options), ['reachable import']);
  t.is(registry.requests[0].authorization, 'Bearer sample');
});

test('a lockfile that cannot be installed gives build_failed and says why', async (t) => {
  const withOther = (other) => ({ 'package-lock.json': packageLock({ lodash, other }) });
  const cases = [
    [{ 'yarn.lock': 'lodash@^4:' }, /not supported/],
    [{}, /no lockfile/],
    [{ 'package-lock.json': { lockfileVersion: 1, dependencies: { lodash } } }, /version 2 or 3/],
    [{ 'package-lock.json': '{"lodash' }, /not JSON/],
    [{ 'pnpm-lock.yaml': "lockfileVersion: '6.0'\n# lodash" }, /version 9/],
    [withOther({ version: '1.0.0', resolved: 'git+file:///other.git#abc' }), /git/],
    [withOther({ version: '1.0.0', dependencies: { a: `${registry.url}/a.tgz` } }), /URL/],
    [withOther({ link: true, resolved: '../other' }), /outside/],
  ];
  for (const [files, cause] of cases) {
    const notes = [];
    t.deepEqual(
      await verdicts(Object.assign(files, { 'app.js': DOES_NOT_CALL }), { note: (line) => notes.push(line) }),
      ['build_failed'],
    );
    t.regex(notes.join(), cause);
  }
});

test('a missing input is never unreachable', async (t) => {
  const wrong = packageLock({ lodash: { ...lodash, integrity: mailer.integrity } });
  const linked = folderWith({ ...LOCKED, 'app.js': "require('./outside.js');" });
  symlinkSync(join(folderWith({ 'a.js': CALLS }), 'a.js'), join(linked, 'outside.js'));
  for (const files of [
    { 'package-lock.json': wrong, 'app.js': DOES_NOT_CALL },
    { ...LOCKED, 'app.js': "require('not-locked');" },
    { ...LOCKED, 'app.js': 'function (' },
    { ...LOCKED, 'App.vue': "<script>import _ from 'lodash'</script>" },
    linked,
  ]) {
    t.deepEqual(await verdicts(files), ['build_failed']);
  }
});

test('no time, no engine, a stop and a failure each have their reason', async (t) => {
  const files = { ...LOCKED, 'app.js': DOES_NOT_CALL };
  t.deepEqual(await verdicts(files, { budgetMs: 20 }), ['timeout']);
  t.deepEqual(await verdicts(files, { settings: { FORGEWARD_ENGINES_DIR: undefined } }), ['not_analysed']);
  t.deepEqual(await verdicts(files, { signal: AbortSignal.abort() }), ['not_analysed']);
  t.deepEqual(await verdicts(join(scratchFolder(), 'gone')), ['engine_failed']);
});

test("function data comes from an alias or the operator's map, never from the record", async (t) => {
  const map = [
    { ids: ['test-1'], packages: ['lodash'], functions: ['map'] },
    { ids: ['CVE-2019-10744'], packages: ['lodash'], functions: [] },
  ];
  const record = {
    affected: [{ package: { name: 'lodash' }, ecosystem_specific: { affected_functions: ['lodash.zip'] } }],
  };
  const findings = [
    UNMAPPED,
    { ...TEMPLATE, advisoryId: 'TEST-2', aliases: ['CVE-2021-23337'] },
    { ...TEMPLATE, advisoryId: 'TEST-3', record },
    { ...TEMPLATE, advisoryId: 'CVE-2019-10744' },
  ];
  const files = { ...LOCKED, 'app.js': DOES_NOT_CALL };
  t.deepEqual(await verdicts(files, { findings, home: folderWith({ 'affected-functions.json': map }) }), [
    'reachable function',
    'unreachable function',
    'reachable import',
    'reachable import',
  ]);

  const notes = [];
  const home = folderWith({ 'affected-functions.json': [{ ...map[0], functions: ['a.b'] }] });
  t.deepEqual(await verdicts(files, { home, note: (line) => notes.push(line) }), ['reachable import']);
  t.regex(notes[0], /affected-functions\.json: 0\.functions\.0: expected the name of a function/);
});

test('the next analysis removes the scratch folder of one that was killed', async (t) => {
  const home = folderWith({ 'scratch/scan-killed/tree-0/app.js': CALLS });
  utimesSync(join(home, 'scratch/scan-killed'), 0, 0);
  await analyse({ 'package.json': {} }, { home });
  t.deepEqual(readdirSync(join(home, 'scratch')), []);
});
