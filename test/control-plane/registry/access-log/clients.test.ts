import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import ava from 'ava';
import { zipSync } from 'fflate';
import { reservePort } from '../../../support/ports.ts';
import { needingPrograms } from '../../../support/programs.ts';
import * as registry from '../../../support/registry.ts';
import { mustRun } from '../../../support/run.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { withSites } from '../../../support/site.ts';

const { accessLogOf, folderWith } = registry;
const { test, paths } = await needingPrograms(ava, registry.SKOPEO, registry.TWINE, registry.PIP, registry.MAVEN);
const [skopeo, twine, pip, mvn] = paths;

// The links that the forge gives to clients come from its ROOT_URL.
const listen = `127.0.0.1:${await reservePort()}`;
const gitea = { settings: { server: { ROOT_URL: `http://${listen}/` } } };
const { onSqlite } = await withSites(test, { env: { FORGEWARD_LISTEN: listen }, gitea });

const lineOf = ({ action, http, package: { type, name, version, file } }) =>
  [action, http.status, type, name, version, file].filter(Boolean).join(' ');
const byText = (a, b) => a.localeCompare(b);
const succeeds = (t, { code, output }) => t.is(code, 0, output);

/** The events of a client that signed in as the owner, less the challenges with which some clients begin. */
async function eventsOf(t, org, userAgent) {
  const events = await accessLogOf(org);
  for (const event of events) {
    const isChallenge = event.http.status === 401;
    const actor = { type: 'user', id: org.owner.id, login: org.owner.login };
    t.deepEqual(event.actor, isChallenge ? { type: 'anonymous', id: null, login: null } : actor);
    t.regex(event.user_agent, userAgent);
  }
  return events.filter(({ http }) => http.status !== 401);
}

onSqlite('npm publishes, installs and unpublishes a scoped package', async (t, site) => {
  const org = await site.createOrg();
  const npm = registry.npmClient(site, org);
  const source = folderWith({ 'package.json': '{"name":"@team/widget","version":"1.2.3"}', 'index.js': '// widget' });
  const consumer = folderWith({ 'package.json': '{}' });
  succeeds(t, await npm(source, 'publish'));
  succeeds(t, await npm(consumer, 'install', '@team/widget', `--cache=${scratchFolder()}`));
  t.is(readFileSync(join(consumer, 'node_modules/@team/widget/index.js'), 'utf8'), '// widget');
  succeeds(t, await npm(consumer, 'unpublish', '@team/widget', '--force'));

  const lines = (await eventsOf(t, org, /^npm\//)).map(lineOf);
  t.true(lines.includes('metadata 200 npm @team/widget'));
  t.deepEqual(
    lines.filter((line) => !line.startsWith('metadata')),
    [
      'upload 201 npm @team/widget 1.2.3 widget-1.2.3.tgz',
      'download 200 npm @team/widget 1.2.3 widget-1.2.3.tgz',
      'delete 200 npm @team/widget',
    ],
  );
});

onSqlite('twine uploads a wheel and pip downloads it', async (t, site) => {
  const org = await site.createOrg();
  const { login, forgeToken } = org.owner;
  const url = `${site.url}/api/packages/${org.slug}/pypi`;
  const wheel = registry.buildWheel('my_tool', '2.0');
  const env = { TWINE_USERNAME: login, TWINE_PASSWORD: forgeToken };
  await mustRun(twine, ['upload', '--non-interactive', '--repository-url', url, wheel], { env });
  const folder = scratchFolder();
  const index = `${url.replace('//', `//${login}:${forgeToken}@`)}/simple`;
  const alone = ['--isolated', '--disable-pip-version-check', '--no-cache-dir', '--no-input'];
  await mustRun(pip, [...alone, 'download', '--index-url', index, '--dest', folder, 'My.Tool'], {
    env: { PIP_CONFIG_FILE: '/dev/null' },
  });
  t.deepEqual(readFileSync(join(folder, basename(wheel))), readFileSync(wheel));

  t.deepEqual((await eventsOf(t, org, /^(twine|pip)\//)).map(lineOf), [
    'upload 201 pypi my-tool 2.0 my_tool-2.0-py3-none-any.whl',
    'metadata 200 pypi my-tool',
    'download 200 pypi my-tool 2.0 my_tool-2.0-py3-none-any.whl',
  ]);
});

onSqlite('Maven deploys a jar and resolves it', async (t, site) => {
  const org = await site.createOrg();
  const url = `${site.url}/api/packages/${org.slug}/maven`;
  const coordinates = (name) => `<groupId>com.example</groupId><artifactId>${name}</artifactId><version>1.0</version>`;
  const folder = folderWith({
    'lib.jar': zipSync({ 'readme.txt': Buffer.from('lib') }),
    'settings.xml': `<settings><servers><server><id>site</id><username>${org.owner.login}</username>
      <password>${org.owner.forgeToken}</password></server></servers></settings>`,
    // Maven resolves an extension by itself, where a dependency would take plugins.
    'app/pom.xml': `<project><modelVersion>4.0.0</modelVersion>${coordinates('app')}<packaging>pom</packaging>
      <pluginRepositories><pluginRepository><id>site</id><url>${url}</url></pluginRepository></pluginRepositories>
      <build><extensions><extension>${coordinates('lib')}</extension></extensions></build></project>`,
  });
  const maven = (...args) =>
    mustRun(mvn, ['--batch-mode', '--settings=settings.xml', `-Dmaven.repo.local=${folder}/local`, ...args], {
      cwd: folder,
      env: { MAVEN_OPTS: `${process.env.MAVEN_OPTS ?? ''} -XX:TieredStopAtLevel=1` },
    });
  const what = ['-Dfile=lib.jar', '-DgroupId=com.example', '-DartifactId=lib', '-Dversion=1.0', '-DrepositoryId=site'];
  await maven('org.apache.maven.plugins:maven-deploy-plugin:3.1.1:deploy-file', ...what, `-Durl=${url}`);
  await maven('--file=app/pom.xml', 'validate');

  const lines = (await eventsOf(t, org, /^Apache-Maven\//)).map(lineOf);
  const expected = [
    'upload 201 maven com.example:lib 1.0 lib-1.0.jar',
    'metadata 200 maven com.example:lib maven-metadata.xml',
    'download 200 maven com.example:lib 1.0 lib-1.0.pom',
    'download 200 maven com.example:lib 1.0 lib-1.0.jar',
    'metadata 200 maven com.example:lib 1.0 lib-1.0.jar.sha1',
  ];
  for (const line of expected) t.is(lines.filter((each) => each === line).length, 1, `${line} in\n${lines.join('\n')}`);
});

onSqlite('skopeo pushes and pulls an image', async (t, site) => {
  const org = await site.createOrg();
  const client = registry.skopeoClient(skopeo, site, org);
  const image = await registry.buildImage();
  succeeds(t, await client.push(image, 'team/app:v1'));
  succeeds(t, await client.pull('team/app:v1'));

  const events = await eventsOf(t, org, /skopeo/i);
  t.true(events.every(({ surface, package: { name } }) => surface === 'oci' && name === 'team/app'));
  const expected = [
    `v1 ${image.manifest.digest}`,
    ...[image.config, image.layer].map(({ digest }) => `${digest} ${digest}`),
  ];
  for (const wanted of ['upload', 'download']) {
    const named = events.filter((event) => event.action === wanted && event.package.digest);
    const found = named.map(({ package: { version, file, digest } }) => `${version || file} ${digest}`);
    t.deepEqual(found.toSorted(byText), expected.toSorted(byText));
  }
});

onSqlite('curl uploads, downloads and deletes a generic file', async (t, site) => {
  const org = await site.createOrg();
  const url = `${site.url}/api/packages/${org.slug}/generic/tool/1.0`;
  const signIn = ['--user', `${org.owner.login}:${org.owner.password}`, '--user-agent', 'curl/8'];
  const curl = (...args) => mustRun('curl', ['--disable', '--fail', '--silent', '--show-error', ...signIn, ...args]);
  await curl('--upload-file', join(folderWith({ file: 'twelve bytes' }), 'file'), `${url}/Tool.bin`);
  t.is(await curl(`${url}/Tool.bin`), 'twelve bytes');
  await curl('--request', 'DELETE', url);

  const [upload, download, deletion, ...others] = await accessLogOf(org);
  t.deepEqual(download, {
    occurred_at: site.clock.now().toISOString(),
    origin: 'registry',
    surface: 'api',
    org: org.slug,
    package: { type: 'generic', name: 'tool', version: '1.0', file: 'Tool.bin' },
    action: 'download',
    actor: { type: 'user', id: org.owner.id, login: org.owner.login },
    client_ip: '127.0.0.1',
    user_agent: 'curl/8',
    http: { method: 'GET', status: 200, bytes: 12 },
    decision: 'allowed',
    decision_reason: null,
  });
  t.deepEqual(upload, { ...download, action: 'upload', http: { method: 'PUT', status: 201, bytes: 12 } });
  t.deepEqual([deletion, ...others].map(lineOf), ['delete 204 generic tool 1.0']);
});
