import { chownSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startGitea, workingCopy } from '../support/gitea.ts';
import { needing } from '../support/programs.ts';
import { mustRun } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';
import { cleanChange, credential, leak, pushClean, pushLeak, REJECTION, stateOf, writeScript } from './support.ts';

/** What must hold on a real Gitea whichever method attaches the hook. `moreTests` run while it is installed. */
export async function testForgePromises(test, { method, installArgs = [], settings, moreTests }) {
  const { test: sshTest } = await needing(test, () => mustRun('ssh', ['-V']));
  const forge = {};
  let gitea;
  let before;
  let installOutput;
  const forgeState = () => stateOf(gitea.appIni, gitea.gitHome, join(gitea.repositoryPath('acme/old'), 'hooks'));
  const tipOf = async (branch) => (await gitea.api.call('GET', `/repos/acme/old/branches/${branch}`)).commit.id;

  test.before(async () => {
    gitea = forge.gitea = await startGitea({ sshPort: 0, settings });
    forge.old = await gitea.createRepository('old');

    // This pull request brings a credential that reached the server before it was protected.
    await gitea.api.call('POST', '/repos/acme/old/forks', {});
    const contributor = await workingCopy(gitea.cloneUrl(`${gitea.admin.user}/old`));
    await contributor.git('pull', '--quiet', 'origin', 'main');
    await contributor.commit(leak());
    await contributor.push('HEAD:refs/heads/leak');
    const head = `${gitea.admin.user}:leak`;
    await gitea.api.call('POST', '/repos/acme/old/pulls', { title: 'Add settings', base: 'main', head });

    const ownHook = join(gitea.repositoryPath('acme/old'), 'hooks', 'pre-receive.d', 'own');
    writeScript(ownHook, 'read -r old new ref; echo "own hook saw $ref" >&2');
    const { uid, gid } = statSync(gitea.gitHome);
    chownSync(ownHook, uid, gid);

    before = forgeState();
    installOutput = await gitea.protect(...installArgs);
  });
  test.after.always(() => gitea?.stop());

  test.serial('the installer names its method and engine, and backs up app.ini for its own eyes only', (t) => {
    t.regex(installOutput, new RegExp(`${method} method, (vectorscan|portable) engine`));
    const backup = /backup: (.+)\)/.exec(installOutput)[1];
    t.true(before[gitea.appIni].endsWith(readFileSync(backup, 'latin1')));
    t.is(statSync(backup).mode & 0o777, 0o600);
  });

  test.serial('rejects a credential over HTTP in an existing repository, with no restart', async (t) => {
    const tip = await tipOf('main');
    const value = credential();
    await forge.old.commit({ 'deploy.env': `\nTOKEN=${value}\n` });
    const { code, output } = await forge.old.push();
    await forge.old.git('reset', '--hard', 'HEAD~');
    t.not(code, 0);
    t.regex(output, REJECTION);
    t.regex(output, /deploy\.env:2/);
    t.false(output.includes(value.slice(4)));
    t.is(await tipOf('main'), tip);
  });

  test.serial("accepts a clean push, and the repository's own hook still gets its input", async (t) => {
    const { code, output } = await pushClean(forge.old);
    t.is(code, 0, output);
    t.regex(output, /own hook saw refs\/heads\/main/);
    t.is(await tipOf('main'), await forge.old.git('rev-parse', 'HEAD'));
  });

  sshTest.serial('rejects a credential over SSH', async (t) => {
    const key = join(scratchFolder(), 'key');
    await mustRun('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
    await gitea.api.call('POST', '/user/keys', { title: 'tests', key: readFileSync(`${key}.pub`, 'utf8') });
    const options = `-o IdentityAgent=none -o StrictHostKeyChecking=accept-new -o UserKnownHostsFile=${key}.hosts`;
    const copy = await workingCopy(`ssh://git@127.0.0.1:${gitea.sshPort}/acme/old.git`, {
      GIT_SSH_COMMAND: `ssh -F /dev/null -i ${key} ${options}`,
    });
    const clean = await pushClean(copy, 'HEAD:refs/heads/ssh');
    t.is(clean.code, 0, clean.output);
    t.regex((await pushLeak(copy, 'HEAD:refs/heads/ssh')).output, REJECTION);
  });

  test.serial('rejects a credential sent through the contents API, and keeps it out of the log', async (t) => {
    const value = credential();
    const create = (name, text) =>
      gitea.api.try('POST', `/repos/acme/old/contents/${name}`, { content: btoa(text), new_branch: name });
    t.is((await create('clean.txt', 'Hello')).status, 201);
    const { status, body } = await create('api.env', `TOKEN=${value}`);
    t.true(status >= 400);
    t.regex(body.message, REJECTION);
    t.is((await gitea.api.try('GET', '/repos/acme/old/branches/api.env')).status, 404);
    t.false(readFileSync(gitea.logFile, 'utf8').includes(value.slice(4)));
  });

  test.serial("rejects the merge of a fork's pull request that holds a credential", async (t) => {
    const tip = await tipOf('main');
    let answer;
    // Gitea answers 405 while it is still checking whether the branches conflict.
    for (let attempt = 0; attempt < 300 && (!answer || answer.status === 405); attempt++) {
      await sleep(200);
      answer = await gitea.api.try('POST', '/repos/acme/old/pulls/1/merge', { Do: 'merge' });
    }
    t.is(answer.status, 409);
    t.regex(answer.body.message, REJECTION);
    t.is(await tipOf('main'), tip);
  });

  test.serial('protects a repository that a push creates later', async (t) => {
    const copy = await workingCopy(gitea.cloneUrl('acme/created-by-push'));
    await copy.commit(leak());
    t.regex((await copy.push()).output, REJECTION);
  });

  test.serial('protects a wiki', async (t) => {
    await gitea.api.call('POST', '/repos/acme/old/wiki/new', { title: 'Home', content_base64: btoa('Hello') });
    const wiki = await workingCopy(gitea.cloneUrl('acme/old.wiki'));
    await wiki.git('pull', '--quiet', 'origin', 'HEAD');
    t.regex((await pushLeak(wiki)).output, REJECTION);
  });

  test.serial('AGit still opens a pull request, and is scanned', async (t) => {
    t.regex((await pushLeak(forge.old, 'HEAD:refs/for/main/topic')).output, REJECTION);
    const { code, output } = await pushClean(forge.old, 'HEAD:refs/for/main/topic');
    t.is(code, 0, output);
    t.is((await gitea.api.call('GET', '/repos/acme/old/pulls/2')).head.sha, await forge.old.git('rev-parse', 'HEAD'));
  });

  test.serial("branch protection and Gitea's update hook still refuse", async (t) => {
    await gitea.api.call('POST', '/repos/acme/old/branch_protections', { rule_name: 'main', enable_push: false });
    await forge.old.commit(cleanChange());
    t.regex((await forge.old.push()).output, /protected branch/);
    t.regex((await forge.old.push('HEAD:refs/pull/9/head')).output, /hook declined/);
  });

  test.serial('installing twice changes nothing', async (t) => {
    const state = () => ({ ...forgeState(), ...stateOf(gitea.home) });
    const installed = state();
    t.regex(await gitea.protect(), /nothing changed/);
    t.deepEqual(state(), installed);
  });

  test.serial('protection outlives a restart and regenerated hooks, and doctor proves it', async (t) => {
    await gitea.command(['admin', 'regenerate', 'hooks']);
    await gitea.restart();
    t.regex((await pushLeak(forge.old, 'HEAD:refs/heads/later')).output, REJECTION);
    const { code, output } = await gitea.forgeward('doctor');
    t.is(code, 0, output);
    t.regex(output, /canary push with a credential was rejected/);
  });

  moreTests(forge);

  test.serial('uninstall leaves the forge as it was', async (t) => {
    const { code, output } = await gitea.forgeward('uninstall');
    t.is(code, 0, output);
    t.deepEqual(forgeState(), before);
    t.is((await pushLeak(forge.old, 'HEAD:refs/heads/unprotected')).code, 0);
    t.regex((await forge.old.push()).output, /protected branch/);
  });
}
