import test from 'ava';
import { azureDevOps } from './azure-devops.ts';
import { check, MB, refusal, runScript, times } from './stand-in.ts';

const subscription = (repository, eventType = 'git.push', projectId = 'project-id') => ({
  eventType,
  publisherInputs: { projectId, repository },
});

test('finds nothing just below every threshold', async (t) => {
  const server = await azureDevOps({
    yaml: 9,
    repositories: { app: { size: 500 * MB - 1 }, off: { size: 4096 * MB, isDisabled: true }, empty: { size: 0 } },
    subscriptions: [
      ...times(2, () => subscription('app')),
      ...times(3, () => subscription('empty')),
      subscription('', 'workitem.created'),
      subscription('', 'git.push', 'another-project'),
    ],
  });
  const { code, stdout } = await runScript(server, ['azure-devops', 'acme/shop']);
  t.is(stdout, 'SVC_PREMIGRATION_RESULT total=0 warnings=0 blockers=0\n');
  t.is(code, 0);
});

test('reports each threshold at its value', async (t) => {
  const server = await azureDevOps({
    ...{ yaml: 9, classic: 1, releases: 1, connections: 1, variableGroups: 1, testPlans: 1 },
    repositories: { at: { size: 500 * MB }, below: { size: 2048 * MB - 1 }, huge: { size: 2048 * MB } },
    subscriptions: [subscription('at'), subscription('at'), subscription(undefined)],
  });
  const { code, found } = await check(server, 'ado', 'acme/shop');
  t.deepEqual(found, [
    'blocker acme/shop/huge: repository size is 2048 MB',
    'blocker acme/shop: 1 classic build pipeline',
    'blocker acme/shop: 1 classic release pipeline',
    'blocker acme/shop: 1 test plan',
    'warning acme/shop/at: 3 webhooks',
    'warning acme/shop/at: repository size is 500 MB',
    'warning acme/shop/below: repository size is 2047 MB',
    'warning acme/shop: 1 service connection',
    'warning acme/shop: 1 variable group',
    'warning acme/shop: 10 pipelines',
  ]);
  t.is(code, 3);
});

test('follows continuation tokens, and takes a later 401 for a missing scope', async (t) => {
  const intercept = (url) => (url.pathname.endsWith('/plans') ? refusal(401) : undefined);
  const server = await azureDevOps({ yaml: 200, classic: 1, repositories: { app: {} } }, { intercept });
  t.deepEqual((await check(server, 'ado', 'acme/shop')).found, [
    'blocker acme/shop: 1 classic build pipeline',
    'warning acme/shop/app: could not check the repository size: the server did not report it',
    'warning acme/shop: 201 pipelines',
    'warning acme/shop: could not check the test plans: the server answered HTTP 401',
  ]);
});

test('keeps names with spaces, quotes and accents as text, from a pasted address', async (t) => {
  const project = 'Café "Zoë" $(x) 100%';
  const names = times(30, (index) => `${'é€'.repeat(100)} '${index + 10}\\`);
  const repositories = Object.fromEntries(names.map((name) => [name, { size: 500 * MB }]));
  const server = await azureDevOps({ project, repositories });
  const { report, found } = await check(server, 'ado', `${server.url}/acme/${encodeURIComponent(project)}/_git/a?b=c`);
  t.is(report.target, `acme/${project}`);
  t.deepEqual(
    found,
    names.map((name) => `warning acme/${project}/${name}: repository size is 500 MB`),
  );
});

test('steps down to the API version of an older server', async (t) => {
  const intercept = (url) => (url.searchParams.get('api-version') === '7.1' ? refusal(400) : undefined);
  const { found } = await check(await azureDevOps({ testPlans: 2 }, { intercept }), 'ado', 'acme/shop');
  t.deepEqual(found, ['blocker acme/shop: 2 test plans']);
});

test('waits after a slowed answer without repeating it', async (t) => {
  const slowed = { body: { id: 'project-id' }, headers: { 'Retry-After': '7' } };
  const server = await azureDevOps({}, { intercept: (url) => (url.pathname.endsWith('/shop') ? slowed : undefined) });
  t.deepEqual((await check(server, 'ado', 'acme/shop')).waits, [7]);
  t.is(server.requests.filter(({ url }) => url.pathname.endsWith('/shop')).length, 1);
});
