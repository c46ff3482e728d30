import { readFileSync, writeFileSync } from 'node:fs';
import ava from 'ava';
import { hookPaths } from '../../hooks/home.ts';
import { startGitea, workingCopy } from '../support/gitea.ts';
import { GITEA, needingPrograms } from '../support/programs.ts';
import { pushLeak, REJECTION } from './support.ts';

const { test } = await needingPrograms(ava, GITEA);

test("an operator's override stays with its repository or organisation, whoever takes the name", async (t) => {
  const gitea = await startGitea();
  t.teardown(() => gitea.stop());
  const { api } = gitea;
  const create = async (org, name) => api.call('POST', `/orgs/${org}/repos`, { name });
  let branches = 0;
  const isLetThrough = async (fullName) => {
    const copy = await workingCopy(gitea.cloneUrl(fullName));
    await copy.commit({ README: 'First' });
    const { output } = await pushLeak(copy, `HEAD:refs/heads/b${branches++}`);
    return !REJECTION.test(output) && output.includes('new branch');
  };
  const allow = (...scope) => gitea.forgeward('override', 'add', ...scope, '--path', '**/*.*', '--reason', 'Test');
  await gitea.protect();
  t.regex((await allow('--repo', 'acme/app')).stderr, /the forge has no repository acme\/app/);
  await api.call('POST', '/orgs', { username: 'team' });
  await Promise.all([create('acme', 'app'), create('team', 'lib')]);
  t.like([await allow('--repo', 'Acme/App'), await allow('--org', 'team')], [{ code: 0 }, { code: 0 }]);

  // As format version 1 stored them.
  const { operatorPolicy } = hookPaths(gitea.home);
  const stored = JSON.parse(readFileSync(operatorPolicy, 'utf8'));
  delete stored.overrides[1].marks;
  writeFileSync(operatorPolicy, JSON.stringify(stored));
  t.regex(await gitea.protect(), /Bound the operator's overrides/);

  await api.call('PATCH', '/repos/acme/app', { name: 'renamed' });
  await api.call('POST', '/orgs/team/rename', { new_name: 'crew' });
  await api.call('POST', '/orgs', { username: 'team' });
  await Promise.all([create('acme', 'app'), create('team', 'lib')]);
  const names = ['acme/renamed', 'crew/lib', 'acme/app', 'team/lib'];
  t.deepEqual(await Promise.all(names.map(isLetThrough)), [true, true, false, false]);
  t.regex((await gitea.forgeward('override', 'list')).stdout, /acme\/renamed[^]*crew\/\*/);

  await api.call('DELETE', '/repos/acme/renamed');
  await create('acme', 'renamed');
  t.false(await isLetThrough('acme/renamed'));
  t.regex((await gitea.forgeward('override', 'list')).stdout, /acme\/app \(gone\)/);
});
