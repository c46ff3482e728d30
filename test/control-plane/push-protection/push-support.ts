import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { auditEvents } from '../../../control-plane/tenancy/tables.ts';
import { reconcile } from '../../../cron/jobs/reconcile.ts';
import { preparePolicy } from '../../../hooks/install/deploy.ts';
import { hookPaths } from '../../../hooks/home.ts';
import { orgOf, Overrides } from '../../../hooks/policy/overrides.ts';
import { readSnapshot } from '../../../hooks/policy/read.ts';

export const PATH_OVERRIDE = { kind: 'path', path_pattern: 'fixtures/**', reason: 'Test keys' };

export const runReconcile = (services) => reconcile.run(services, { signal: new AbortController().signal });

/** An organisation with the private repository `app`, on a site whose home has the hook's folders. */
export async function orgWithRepository(site, slug?) {
  preparePolicy(site.home);
  const org = await site.createOrg(slug);
  const addRepository = (name, more = {}) =>
    org.owner.forge.call('POST', `/orgs/${org.slug}/repos`, { name, private: true, ...more });
  const protection = (method, path, body) => org.owner.api(method, `${org.path}/push-protection${path}`, body);
  return { ...org, repo: await addRepository('app'), addRepository, protection };
}

/** Oldest first. */
export async function chainOf(site, chainId) {
  const rows = await site.services.db.of(auditEvents).findAll({ chain_id: chainId }, { order: [['sequence', 'ASC']] });
  return rows.map(({ action, actor, fields_json }) => ({ action, actor, fields: JSON.parse(fields_json) }));
}

export const actionsOf = async (site, chainId) => (await chainOf(site, chainId)).map(({ action }) => action);

/** What the hook would make of this host's snapshot, for `PATH_OVERRIDE`'s folder. */
export function allowsFixtures({ home, clock }, owner, id) {
  const repository = { id, owner, name: 'app', wiki: false, path: '' };
  const org = orgOf(readSnapshot(hookPaths(home).snapshot), repository);
  return new Overrides(repository, org, { overrides: [] }, clock.now().getTime()).coversPath('fixtures/key');
}

export function pushEvent(owner, id) {
  return {
    version: 1,
    id: crypto.randomUUID(),
    push_id: crypto.randomUUID(),
    occurred_at: new Date().toISOString(),
    accepted: true,
    repository: { id, owner, name: 'app', wiki: false, path: '/srv/git/app.git' },
    pusher: { id: 7, login: 'dana' },
    refs: ['refs/heads/main'],
    pack_version: '1',
    type: 'failure',
    cause: 'deadline',
    detail: 'the scan took too long',
  };
}

export function rejectedEvent(owner, id, pusher, path = 'config.env') {
  const rule = { rule: 'github-pat', rule_name: 'GitHub token', action: 'block' };
  const finding = { ...rule, holder: 'file', path, commit: 'a'.repeat(40), line: 1, fingerprint: 'f'.repeat(32) };
  const rejection = { type: 'rejected', accepted: false, findings: [finding], total: 1 };
  return { ...pushEvent(owner, id), ...rejection, pusher: { id: pusher.id, login: pusher.login } };
}

export const writeToSpool = ({ home }, name, content) => writeFileSync(join(hookPaths(home).spool, name), content);
