import test from 'ava';
import { gitHub, workflowUsing } from './github.ts';
import { check, refusal, runScript, times } from './stand-in.ts';

const actions = (count) => times(count, (index) => `maker/action-${index}@v1`);

test('reports each threshold at its value and not just below, and skips what will not move', async (t) => {
  const repositories = {
    'size-below': { size: 511_999 },
    'size-at': { size: 512_000 },
    'blocker-below': { size: 2_097_151 },
    'blocker-at': { size: 2_097_152 },
    'hooks-below': { hooks: 2, private: true },
    'hooks-at': { hooks: 3 },
    'hooks-paged': { hooks: 101 },
    'actions-below': { workflows: { 'a.yml': workflowUsing(actions(9)), 'b.yml': workflowUsing(actions(9)) } },
    'actions-at': { workflows: { 'a.yml': workflowUsing(actions(9)), 'é "b" #.yaml': workflowUsing(['x/y/z@v2']) } },
    site: { has_pages: true },
    archived: { archived: true, size: 9e6 },
    disabled: { disabled: true, size: 9e6 },
    empty: { size: 0, empty: true, hooks: 3 },
    'just-pushed': { size: 0, hooks: 3 },
  };
  const { code, found } = await check(await gitHub({ repositories, secrets: 1, packages: 101 }), 'github', 'acme');
  t.deepEqual(found, [
    'blocker acme/blocker-at: repository size is 2048 MB',
    'warning acme/actions-at: 10 distinct marketplace action references',
    'warning acme/blocker-below: repository size is 2047 MB',
    'warning acme/hooks-at: 3 webhooks',
    'warning acme/hooks-paged: 101 webhooks',
    'warning acme/just-pushed: 3 webhooks',
    'warning acme/site: 1 Pages deployment',
    'warning acme/size-at: repository size is 500 MB',
    'warning acme: 1 organisation secret',
    'warning acme: 101 container packages',
  ]);
  t.is(code, 3);
});

test('counts the actions of steps, however they are written, and nothing else', async (t) => {
  const workflow = `\uFEFFjobs:
  called:
    uses: maker/flows/.github/workflows/ci.yml@v1
  build:
    steps:
    - uses: "a/double@v1" # a comment
    - name: 'quoted: name'
      'uses': 'a/single@v1'
      with:
        uses: an/input@v1
    - { name: flow, uses: a/flow@v1 }
    - uses: >-
        a/folded@v1
    -
      uses: A/Double@v1
    - uses: a/double@v2
    # - uses: a/comment@v1
    - uses: ./local@v1
    - uses: docker://image@sha256:0
    - run: |
        - uses: a/script@v1
`.replaceAll('\n', '\r\n');
  const workflows = { 'a.yml': workflow, 'b.yml': workflowUsing(actions(5)), 'notes.md': workflowUsing(['a/b@c']) };
  const { found } = await check(await gitHub({ repositories: { app: { workflows } } }), 'github', 'acme');
  t.deepEqual(found, ['warning acme/app: 10 distinct marketplace action references']);
});

test('warns of everything that the token cannot see', async (t) => {
  const repositories = { hidden: { private: true, hidden: true, size: undefined } };
  const { code, found } = await check(await gitHub({ repositories, unlisted: 4 }), 'github', 'acme');
  t.deepEqual(found, [
    'warning acme/hidden: could not check the repository size: the server did not report it',
    'warning acme/hidden: could not check the webhooks: the server answered HTTP 404',
    'warning acme/hidden: could not check the workflows: the server answered HTTP 404',
    'warning acme: could not check 4 of 5 repositories: they were not listed',
  ]);
  t.is(code, 2);
});

test("sees a user's private repositories with that user's token, and says so with another's", async (t) => {
  const repositories = { diary: { private: true, hooks: 3 } };
  const own = await check(await gitHub({ repositories, viewer: 'Acme' }), 'github', 'acme');
  t.deepEqual(own.found, ['warning acme/diary: 3 webhooks']);
  const other = await check(await gitHub({ repositories, viewer: 'someone' }), 'github', 'acme');
  t.deepEqual(other.found, [
    'warning acme: could not check the private repositories: GitHub lists them only for their owner',
  ]);
});

test('does not take a hidden number of private repositories for none', async (t) => {
  const found = async (owner) => (await check(await gitHub(owner), 'github', 'acme')).found;
  const hidden = ['warning acme: could not check that every private repository was listed: GitHub hid their number'];
  t.deepEqual(await found({ publicProfile: true }), hidden);
  t.deepEqual(await found({ publicProfile: true, viewer: 'acme', scopes: 'public_repo, repo:status' }), hidden);
  t.deepEqual(await found({ publicProfile: true, viewer: 'acme', scopes: 'read:packages, repo' }), []);
  t.deepEqual(await found({ viewer: 'acme', unlisted: 2 }), [
    'warning acme: could not check 2 of 2 repositories: they were not listed',
  ]);
});

test('names single sign-on when an organisation refuses the token', async (t) => {
  const refusing = (path, answer) => gitHub({}, { intercept: (url) => (url.pathname === path ? answer : undefined) });
  const notFound = await runScript(await refusing('/orgs/acme', refusal(404)), ['github', 'acme']);
  t.like(notFound, { code: 1, stdout: '' });
  t.regex(notFound.stderr, /organisation is hidden from the token.*single sign-on/);
  const forbidden = await refusing('/orgs/acme/repos', refusal(403, { 'X-GitHub-SSO': 'required' }));
  t.regex((await runScript(forbidden, ['github', 'acme'])).stdout, /the repositories: .*403.*single sign-on/);
});

test('reads a workflow that comes in base64, and warns of a folder too long to list', async (t) => {
  const content = btoa(workflowUsing(actions(10))).replace(/.{60}/g, '$&\n');
  const intercept = (url) => (url.pathname.endsWith('/a.yml') ? { body: { encoding: 'base64', content } } : undefined);
  const notes = (count) => ({ workflows: Object.fromEntries(times(count, (index) => [`${index}.md`, ''])) });
  const repositories = { app: { workflows: { 'a.yml': '' } }, below: notes(999), full: notes(1000) };
  t.deepEqual((await check(await gitHub({ repositories }, { intercept }), 'github', 'acme')).found, [
    'warning acme/app: 10 distinct marketplace action references',
    'warning acme/full: could not check the workflows: GitHub lists only 1000 files of a folder',
  ]);
});
