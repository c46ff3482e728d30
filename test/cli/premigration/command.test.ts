import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { mustRun } from '../../support/run.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { azureDevOps } from './azure-devops.ts';
import { gitHub } from './github.ts';
import { gitLab } from './gitlab.ts';
import { check, runScript, TOKEN } from './stand-in.ts';

test('prints findings with their remedy, then the closing line', async (t) => {
  const server = await gitHub({ repositories: { app: { size: 3_000_000, hooks: 4 } } });
  const { stdout, stderr } = await runScript(server, ['github', 'acme']);
  t.deepEqual(stdout.split('\n'), [
    'BLOCKER  acme/app: repository size is 2929 MB (blocker from 2048 MB). Move large files to LFS or out of the history first.',
    'WARNING  acme/app: 4 webhooks (warning from 3). Create them again, with their secrets, after the move.',
    'SVC_PREMIGRATION_RESULT total=2 warnings=1 blockers=1',
    '',
  ]);
  t.regex(stderr, /1 checked, 0 skipped/);
});

test('prints one JSON object', async (t) => {
  const { report } = await check(await azureDevOps({ testPlans: 1 }), 'ado', 'acme/shop');
  const { generated_at: generatedAt, ...rest } = report;
  t.regex(generatedAt, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
  t.deepEqual(rest, {
    schema_version: '1',
    platform: 'azure-devops',
    target: 'acme/shop',
    summary: { total: 1, warnings: 0, blockers: 1 },
    findings: [
      { level: 'blocker', message: 'acme/shop: 1 test plan. There is no equivalent: export to another tool first.' },
    ],
  });
});

test('fails when a full disk loses findings or the report', async (t) => {
  const server = await gitHub({ secrets: 1 });
  const startups = [
    ['exec >/dev/full', /could not print the report/],
    [
      'mktemp() { local folder=$(command mktemp -d); ln -s /dev/full "$folder/facts"; echo "$folder"; }',
      /Check TMPDIR/,
    ],
  ];
  for (const [startup, message] of startups) {
    const file = join(scratchFolder(), 'startup');
    writeFileSync(file, startup);
    const { code, stderr } = await runScript(server, ['github', 'acme'], { BASH_ENV: file });
    t.is(code, 1);
    t.regex(stderr, message);
  }
});

test('understands pasted addresses and tokens', async (t) => {
  const hub = await gitHub({});
  const pasted = await check(hub, 'GitHub', `${hub.url}/orgs/acme/repositories?q=a`, { GITHUB_TOKEN: ` ${TOKEN}\r\n` });
  t.is(pasted.report.target, 'acme');
  const lab = await gitLab({ groups: { 'g/a': 0 } });
  const group = await check(lab, 'gitlab', `${lab.url}/groups/g/a/-/issues`, { GITLAB_URL: `${lab.url}/api/v4/` });
  t.is(group.report.target, 'g/a');
});

test('refuses wrong usage before any request', async (t) => {
  const server = await gitHub({});
  const onlyBash = scratchFolder();
  symlinkSync(await mustRun('sh', ['-c', 'command -v bash']), join(onlyBash, 'bash'));
  const cases = [
    [[], /one platform and one target/],
    [['github', 'acme', '--json'], /--json must come first/],
    [['svn', 'acme'], /unknown platform/],
    [['github', 'acme'], /curl is not installed/, { PATH: onlyBash }],
    [['github', 'acme'], /GITHUB_TOKEN is not set/, { GITHUB_TOKEN: '' }],
    [['github', 'acme'], /GITHUB_TOKEN holds a space/, { GITHUB_TOKEN: `${TOKEN}\nsecond line` }],
    [['gitlab', 'g'], /GITLAB_URL must look like/, { GITLAB_URL: server.url.replace('//', `//me:${TOKEN}@`) }],
    [['github', `${server.url}/acme/app`], /give the target as <org> or <user>/],
    [['github', `${server.url}0/acme`], /not on 127.* Set GITHUB_API_URL/],
    [['github', TOKEN], /give the target as/],
    [['ado', 'acme'], /give the target as <org>\/<project>/],
  ];
  for (const [args, message, env] of cases) {
    const { code, stdout, stderr } = await runScript(server, args, env);
    t.deepEqual({ code, stdout }, { code: 1, stdout: '' });
    t.regex(stderr, message);
  }
  t.deepEqual(server.requests, []);
});

for (const { platform, standIn, target, variable, status } of [
  { platform: 'github', standIn: gitHub, target: 'acme', variable: 'GITHUB_TOKEN', status: 401 },
  { platform: 'gitlab', standIn: gitLab, target: 'g', variable: 'GITLAB_TOKEN', status: 401 },
  { platform: 'azure-devops', standIn: azureDevOps, target: 'acme/shop', variable: 'AZURE_DEVOPS_TOKEN', status: 203 },
]) {
  test(`${platform}: a bad token or an unknown target is an error`, async (t) => {
    const server = await standIn({});
    const badToken = await runScript(server, [platform, target], { [variable]: 'expired' });
    t.like(badToken, { code: 1, stdout: '' });
    t.true(badToken.stderr.includes(`authentication failed (HTTP ${status}). Check that ${variable}`));
    const unknown = await runScript(server, [platform, `${target}x`]);
    t.like(unknown, { code: 1, stdout: '' });
    t.regex(unknown.stderr, /could not open .*HTTP 404\. Check the name/);
  });
}
