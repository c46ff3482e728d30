import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import ava from 'ava';
import fc from 'fast-check';
import { accessEvents } from '../../../../control-plane/registry/tables.ts';
import { eventually } from '../../../support/intake.ts';
import { accessLogOf, basic, publishImage, publishNpmPackage, registryCall } from '../../../support/registry.ts';
import { startSite, withSites } from '../../../support/site.ts';

const { onSqlite, onBoth } = await withSites(ava, { gitea: { settings: { actions: { ENABLED: 'true' } } } });

async function orgWithFile(site, content = 'content') {
  const org = await site.createOrg();
  const path = `/api/packages/${org.slug}/generic/tool/1.0/tool.bin`;
  await registryCall(site, org.owner, 'PUT', path, content);
  return { org, path };
}

const newest = async (org) => (await accessLogOf(org, { limit: 1 }))[0];

/** Sends the path exactly as it is written, which `fetch` would not. */
function rawRequest(site, { forgeToken }, path, { method = 'GET', headers = {} } = {}) {
  const all = { authorization: `token ${forgeToken}`, ...headers };
  return request(site.url, { path, method, headers: all, agent: false }).on('error', () => {});
}

async function sessionOf(site, { login, password }) {
  const form = new URLSearchParams({ user_name: login, password });
  const { headers } = await registryCall(site, undefined, 'POST', '/user/login', form);
  return [...new Map(headers.getSetCookie().map((cookie) => cookie.split(';')[0].split('=')))]
    .map((pair) => pair.join('='))
    .join('; ');
}

onSqlite('the actor is whom the forge authenticated, and no credential is kept', async (t, site) => {
  const { org, path } = await orgWithFile(site);
  const { owner } = org;
  const stranger = await site.createUser();
  const issued = JSON.parse((await registryCall(site, owner, 'GET', '/v2/token')).text).token;
  const cases = [
    [{ authorization: `Bearer ${owner.forgeToken}` }, '', 200, owner.login],
    [{ authorization: basic(stranger.login, owner.forgeToken) }, '', 200, owner.login],
    [{ authorization: basic(`${owner.login}@example.com`, owner.password) }, '', 200, owner.login],
    [{ authorization: `token ${stranger.forgeToken}` }, `?token=${owner.forgeToken}`, 200, owner.login],
    [{ authorization: `token ${owner.forgeToken}`, sudo: stranger.login }, '', 200, owner.login],
    [{ authorization: `Bearer ${issued}` }, '', 200, owner.login],
    [{ 'x-nuget-apikey': owner.forgeToken }, '', 200, owner.login],
    [{ authorization: `token ${stranger.forgeToken}` }, '', 401, stranger.login],
    [{ authorization: basic(owner.login, 'wrong') }, '', 401, null],
    [{ cookie: await sessionOf(site, owner) }, '', 401, null],
  ];
  for (const [index, [headers, query, status, login]] of cases.entries()) {
    await registryCall(site, undefined, 'GET', path + query, undefined, headers);
    t.like(await newest(org), { http: { status }, actor: { login } }, `case ${index}`);
  }

  const signIn = { authorization: basic(owner.login, owner.password) };
  await registryCall(site, undefined, 'DELETE', `/api/v1/users/${owner.login}/tokens/tests`, undefined, signIn);
  await registryCall(site, owner, 'GET', path);
  t.like(await newest(org), { http: { status: 401 }, actor: { type: 'anonymous' } });

  const kept = JSON.stringify([await site.services.db.of(accessEvents).findAll({}), site.logLines]);
  for (const secret of [owner.forgeToken, owner.password, issued]) t.false(kept.includes(secret));
  t.notRegex(site.logLines.join(''), new RegExp(`${owner.login}|tool\\.bin`));
});

/** Registers a runner, as its program would, and takes a job from it. */
async function jobTokenOf({ gitea }, { owner, path, slug }) {
  const runnerCall = async (method, body, headers) => {
    const url = `${gitea.url}/api/actions/runner.v1.RunnerService/${method}`;
    const all = { 'content-type': 'application/json', ...headers };
    return (await fetch(url, { method: 'POST', headers: all, body: JSON.stringify(body) })).json();
  };
  const { token } = await owner.forge.call('POST', `${path}/actions/runners/registration-token`);
  const { runner } = await runnerCall('Register', { name: 'runner', token, labels: ['any'] });
  await owner.forge.call('POST', `${path}/repos`, { name: 'ci', auto_init: true });
  const content = btoa('on: push\njobs: { build: { runs-on: any, steps: [{ run: echo }] } }\n');
  await owner.forge.call('POST', `/repos/${slug}/ci/contents/.gitea/workflows/ci.yaml`, { content });
  const signIn = { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token };
  return (await eventually(async () => (await runnerCall('FetchTask', {}, signIn)).task)).context.token;
}

onSqlite('a CI job is a bot', async (t, site) => {
  const { org, path } = await orgWithFile(site);
  await org.owner.forge.call('PATCH', org.path, { visibility: 'public' });
  const token = await jobTokenOf(site, org);
  for (const authorization of [`Bearer ${token}`, basic(org.owner.login, token)]) {
    site.clock.advance(1);
    await registryCall(site, undefined, 'GET', path, undefined, { authorization });
    t.like(await newest(org), { action: 'download', actor: { type: 'bot', login: 'gitea-actions' } });
  }
});

onSqlite(
  'a download that is redirected to object storage has no size, and its address is not kept',
  async (t, { gitea }) => {
    const location = 'http://127.0.0.1:9/bucket/file?X-Amz-Signature=presigned';
    // Gitea, but for the answer that it gives when its files are in a bucket.
    const front = createServer((incoming, response) => {
      const { method, url: path, headers } = incoming;
      if (path.endsWith('/stored.bin')) return response.writeHead(303, { location }).end('See Other');
      const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      incoming.pipe(request(gitea.url, { method, path, headers }, relay).on('error', () => response.destroy()));
    });
    await once(front.listen(0, '127.0.0.1'), 'listening');
    t.teardown(() => front.close().closeAllConnections());
    const site = await startSite(gitea, { env: { FORGEWARD_FORGE_URL: `http://127.0.0.1:${front.address().port}` } });
    t.teardown(() => site.stop());
    const org = await site.createOrg();
    const answer = await registryCall(site, org.owner, 'GET', `/api/packages/${org.slug}/generic/tool/1/stored.bin`);
    t.is(answer.headers.get('location'), location);
    t.like(await newest(org), { action: 'download', http: { status: 303, bytes: null }, actor: { id: org.owner.id } });
    t.notRegex(JSON.stringify([await site.services.db.of(accessEvents).findAll({}), site.logLines]), /presigned/);
  },
);

onSqlite('a web download has its file and the user of the session', async (t, site) => {
  const { org } = await orgWithFile(site);
  const [{ id }] = await org.owner.forge.call('GET', `/packages/${org.slug}/generic/tool/1.0/files`);
  const cookie = await sessionOf(site, org.owner);
  const path = `/${org.slug}/-/packages/generic/Tool/1.0/files/0${id}`;
  t.is((await registryCall(site, undefined, 'GET', path, undefined, { cookie })).text, 'content');
  t.like(await newest(org), {
    surface: 'web',
    action: 'download',
    package: { type: 'generic', name: 'tool', version: '1.0', file: 'tool.bin' },
    actor: { type: 'user', id: org.owner.id },
  });
});

onSqlite('every spelling that the forge serves is logged as the plain one', async (t, site) => {
  const { org } = await orgWithFile(site);
  const { slug, owner } = org;
  await publishNpmPackage(site, org, { name: '@team/widget', version: '1.0.0-rc' });
  const image = await publishImage(site, org, { name: 'team/blobs', tag: 'latest' });
  await registryCall(site, owner, 'PUT', `/api/packages/${slug}/maven/com/example/lib/1.0/lib-1.0.jar`, 'jar');
  // Braces hold what the forge decodes.
  const templates = [
    `/api/packages/{${slug}}/generic/{tool}/{1.0}/{tool.bin}`,
    `/api/packages/{${slug}}/npm/{@team/widget}/-/{1.0.0-rc}/{widget-1.0.0-rc.tgz}`,
    `/api/packages/{${slug}}/npm/{@team/widget}/-/{widget-1.0.0-rc.tgz}`,
    `/api/packages/{${slug}}/maven/{com/example/lib/1.0/lib-1.0.jar}`,
    `/v2/{${slug}}/{team/blobs}/manifests/{latest}`,
    `/v2/{${slug}}/{team/blobs}/blobs/{${image.layer.digest}}`,
  ];
  const respell = (template, choices) => {
    const choose = (options, at) => options[choices[at % choices.length]] ?? options[0];
    const escaped = (letter) => `%${letter.charCodeAt(0).toString(16)}`;
    const word = (_all, text, start) =>
      text.replace(/./g, (letter, at) => choose([letter, escaped(letter), letter.toUpperCase()], start + at));
    const spelled = template
      .replace(/\{(.*?)\}/g, word)
      .replace(/\/|$/g, (slash, at) => choose([slash, `${slash}/`], at));
    return choose(['', site.url], 0) + spelled;
  };
  const fetched = async (path) => {
    const [answer] = await once(rawRequest(site, owner, path).end(), 'response');
    await answer.toArray();
    return answer.statusCode;
  };

  const sampled = fc.sample(fc.array(fc.nat(12), { minLength: 31, maxLength: 31 }), { seed: 6, numRuns: 12 });
  // The forge refuses capitals in an image's name and in a digest, so some spellings must have none.
  const spellings = [
    ...sampled,
    ...sampled.slice(0, 3).map((choices) => choices.map((choice) => (choice === 2 ? 1 : choice))),
  ];
  for (const template of templates) {
    t.is(await fetched(template.replace(/[{}]/g, '')), 200);
    const plain = await newest(org);
    const served = [];
    for (const choices of spellings) {
      const path = respell(template, choices);
      site.clock.advance(1);
      if ((await fetched(path)) !== 200) continue;
      served.push(path);
      t.deepEqual(await newest(org), { ...plain, occurred_at: site.clock.now().toISOString() }, path);
    }
    t.true(new Set(served).size > 1, template);
  }
});

onBoth('capitals are logged as they were published, and filters ignore them', async (t, site) => {
  const org = await site.createOrg();
  const call = (method, path, body) =>
    registryCall(site, org.owner, method, `/api/packages/${org.slug}/maven/com/acme/${path}`, body);
  const cases = [
    ['PUT', 'MyLib/5.3.RELEASE/MyLib.jar', 'com.acme:MyLib', '5.3.RELEASE'],
    ['GET', 'MYLIB/5.3.Release/MyLib.jar', 'com.acme:MyLib', '5.3.RELEASE'],
    ['GET', 'MYLIB/maven-metadata.xml', 'com.acme:MyLib', ''],
    ['GET', 'Absent/1-SNAPSHOT/a.jar', 'com.acme:Absent', '1-SNAPSHOT'],
  ];
  for (const [method, path, name, version] of cases) {
    site.clock.advance(1);
    await call(method, path, method === 'PUT' ? 'jar' : undefined);
    t.like(await newest(org), { package: { name, version } }, path);
  }
  t.is((await accessLogOf(org, { name: 'com.acme:mYlib', version: '5.3.release' })).length, 2);
});

onSqlite('an npm upload is logged as the package in its body, whatever its path says', async (t, site) => {
  const org = await site.createOrg();
  const versions = { one: { readme: `"${'x'.repeat(200_000)}\\`, name: 'real', version: '2.0.0' } };
  const document = { versions, _attachments: { 'real.tgz': { data: '' } } };
  await registryCall(site, org.owner, 'PUT', `/api/packages/${org.slug}/npm/claimed`, JSON.stringify(document));
  t.like(await newest(org), { action: 'upload', package: { name: 'real', version: '2.0.0' }, http: { status: 400 } });
});

onSqlite('requests that the client breaks off are recorded with what got through', async (t, site) => {
  const size = 40_000_000;
  const { org, path } = await orgWithFile(site, Buffer.alloc(size));
  const eventAfter = async (count) => {
    for (;;) {
      const events = await accessLogOf(org);
      if (events.length > count) return events[count];
      await sleep(20);
    }
  };
  const download = rawRequest(site, org.owner, path).end();
  await once(download, 'response');
  download.destroy();
  const cut = await eventAfter(1);
  t.like(cut, { action: 'download', http: { status: 200 }, actor: { id: org.owner.id } });
  t.true(cut.http.bytes < size);

  const upload = rawRequest(site, org.owner, `${path}2`, { method: 'PUT', headers: { 'content-length': size } });
  // More than the sockets hold, so that the forge has begun to read it.
  await new Promise((resolve) => upload.write(Buffer.alloc(size - 1), resolve));
  upload.destroy();
  t.like(await eventAfter(2), { action: 'upload', http: { status: 499 }, actor: { id: org.owner.id } });
});

onBoth('odd text is stored as text, cut to its length', async (t, site) => {
  const org = await site.createOrg();
  const name = "it's $1 :name ? \\ 🙂";
  const path = `/api/packages/${org.slug}/generic/${encodeURIComponent(name)}/%00%ff/${'f'.repeat(999)}`;
  await registryCall(site, org.owner, 'GET', path, undefined, { 'user-agent': 'u'.repeat(999) });
  const [event] = await accessLogOf(org, { name });
  t.deepEqual(event.package, { type: 'generic', name, version: '\uFFFD\uFFFD', file: 'f'.repeat(255) });
  t.is(event.user_agent.length, 256);
});

onSqlite("a person's packages are served and belong to no log", async (t, site) => {
  const user = await site.createUser();
  const { org } = await orgWithFile(site);
  t.is((await registryCall(site, user, 'PUT', `/api/packages/${user.login}/generic/own/1/own.bin`, 'x')).status, 201);
  await accessLogOf(org);
  t.is(await site.services.db.of(accessEvents).count({ name: 'own' }), 0);
});
