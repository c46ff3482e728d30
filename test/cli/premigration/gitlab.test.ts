import test from 'ava';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { gitLab } from './gitlab.ts';
import { check, MB, times } from './stand-in.ts';

const pipeline = (jobs) =>
  `stages: [test]\n.base:\n  services: [mysql]\nfirst:\n  extends: .base\n${times(jobs - 1, (index) => `job${index}:\n  script: make\n`).join('')}`;

test('reports each threshold at its value and not just below, and skips what will not move', async (t) => {
  const projects = {
    'g/below': { size: 500 * MB - 1, lfs: 1024 * MB - 1, hooks: 2, ci: pipeline(24), pages: 0 },
    'g/at': { size: 500 * MB, lfs: 1024 * MB, hooks: 3, ci: pipeline(25), pages: 1 },
    'g/blocker-below': { size: 2048 * MB - 1, lfs: 5120 * MB - 1 },
    'g/blocker-at': { size: 2048 * MB, lfs: 5120 * MB },
    'g/a/project': {},
    'g/a/b/project': {},
    'g/include': { ci: 'include: other.yml\n', fields: { ci_config_path: 'ci/main.yml' } },
    'g/archived': { hooks: 3, fields: { archived: true } },
    'g/empty': { hooks: 3, fields: { empty_repo: true } },
    'g/disabled': { hooks: 3, fields: { repository_access_level: 'disabled' } },
    'other/shared': { hooks: 3 },
  };
  const server = await gitLab({ projects, groups: { g: 101, 'g/a': 1, 'g/a/b': 0 }, images: 1 });
  const { code, found } = await check(server, 'gitlab', 'g');
  t.deepEqual(found, [
    'blocker g/blocker-at: LFS size is 5120 MB',
    'blocker g/blocker-at: repository size is 2048 MB',
    'warning g/a/b/project: 3 group levels',
    'warning g/a: 1 group CI variable',
    'warning g/at: 1 Pages deployment',
    'warning g/at: 3 webhooks',
    'warning g/at: CI complexity is 30 (jobs 25, includes 0, extends 1, services 1; warning from 30)',
    'warning g/at: LFS size is 1024 MB',
    'warning g/at: repository size is 500 MB',
    'warning g/blocker-below: LFS size is 5119 MB',
    'warning g/blocker-below: repository size is 2047 MB',
    'warning g/include: CI complexity is 5 (jobs 0, includes 1, extends 0, services 0; any include is a warning)',
    'warning g: 1 container package',
    'warning g: 101 group CI variables',
  ]);
  t.is(code, 3);
});

test('warns of what it cannot see or read in a subgroup', async (t) => {
  const projects = {
    'g/a/guest': { guest: true },
    'g/a/outside': { fields: { ci_config_path: 'ci.yml@other/templates' } },
    'g/a/unclosed': { ci: 'stages: [a,\njob:\n  script: make\n' },
    'g/a/utf16': { ci: Buffer.from('\uFEFFinclude: a.yml\n', 'utf16le') },
  };
  const { found } = await check(await gitLab({ projects, groups: { 'g/a': 0 } }), 'gitlab', 'g/a');
  t.deepEqual(found, [
    'warning g/a/guest: could not check the CI file .gitlab-ci.yml: the server answered HTTP 403',
    'warning g/a/guest: could not check the Pages deployments: the server answered HTTP 403',
    'warning g/a/guest: could not check the repository and LFS sizes: the server left out the statistics',
    'warning g/a/guest: could not check the webhooks: the server answered HTTP 403',
    'warning g/a/outside: could not check the CI file: it is kept outside the project',
    'warning g/a/unclosed: could not check the CI file .gitlab-ci.yml: it could not be read as UTF-8 YAML',
    'warning g/a/utf16: could not check the CI file .gitlab-ci.yml: it could not be read as UTF-8 YAML',
  ]);
});

test('counts the same parts of a pipeline in whichever style the YAML is written', async (t) => {
  const text = fc.constantFrom('make', 'a: b # c', 'x\nextends: y\nservices:\n  - z\n', "it's [", 'é '.repeat(50));
  const oneOrMore = (item) => fc.oneof(item, fc.array(item, { minLength: 1, maxLength: 3 }));
  const services = fc.array(fc.oneof(text, fc.record({ name: text, command: fc.array(text, { maxLength: 2 }) })), {
    maxLength: 3,
  });
  const job = fc.record(
    { script: oneOrMore(text), extends: oneOrMore(text), services, variables: fc.record({ services: text }) },
    { requiredKeys: ['script'] },
  );
  const file = fc.record({
    include: oneOrMore(fc.oneof(text, fc.record({ project: text, file: oneOrMore(text) }))),
    jobs: fc.dictionary(fc.constantFrom('build', 'test:unit', 'deploy: "é"', '.hidden', 'pages'), job),
    style: fc.record({
      collectionStyle: fc.constantFrom('any', 'any', 'flow'),
      defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_DOUBLE', 'QUOTE_SINGLE', 'BLOCK_LITERAL'),
      indent: fc.constantFrom(2, 4),
      indentSeq: fc.boolean(),
    }),
  });
  const files = fc.sample(file, { seed: 1, numRuns: 40 });
  const projects = Object.fromEntries(
    files.map(({ include, jobs, style }, index) => [
      `g/p${index}`,
      { ci: stringify({ include, ...jobs }, { defaultKeyType: 'PLAIN', ...style }) },
    ]),
  );
  const { found } = await check(await gitLab({ projects }), 'gitlab', 'g');
  for (const [index, { include, jobs }] of files.entries()) {
    const entries = (key) => Object.values(jobs).flatMap((definition) => definition[key] ?? []).length;
    const visible = Object.keys(jobs).filter((name) => name !== '.hidden').length;
    t.is(
      found.find((finding) => finding.includes(`g/p${index}:`))?.match(/\((.*);/)?.[1],
      `jobs ${visible}, includes ${[include].flat().length}, extends ${entries('extends')}, services ${entries('services')}`,
      projects[`g/p${index}`].ci,
    );
  }
});

test("does not take an unknown route or a proxy's 404 for an absent file or site", async (t) => {
  const answers = {
    '/api/v4/projects/0/pages': { status: 404, body: { error: '404 Not Found' } },
    '/api/v4/projects/0/repository/files/ci%2Fmain.yml/raw': { status: 404, body: '<html>Not Found</html>' },
  };
  const projects = { 'g/app': { fields: { ci_config_path: 'ci/main.yml' } } };
  const server = await gitLab({ projects }, { intercept: (url) => answers[url.pathname] });
  t.deepEqual((await check(server, 'gitlab', 'g')).found, [
    'warning g/app: could not check the CI file ci/main.yml: the server does not know that request (HTTP 404)',
    'warning g/app: could not check the Pages deployments: the server does not know that request (HTTP 404)',
  ]);
});

test('counts nothing for a keyword set to null', async (t) => {
  const ci = 'include: a.yml\nbuild:\n  extends: null\n  services: ~\ntest: { services: null }\n';
  const { found } = await check(await gitLab({ projects: { 'g/app': { ci } } }), 'gitlab', 'g');
  t.regex(found[0], /is 7 \(jobs 2, includes 1, extends 0, services 0;/);
});
