import { readdirSync } from 'node:fs';
import ava from 'ava';
import { accessSpoolOf } from '../../../control-plane/registry/access-log/spool.ts';
import { pushEvents } from '../../../control-plane/push-protection/tables.ts';
import { accessEvents } from '../../../control-plane/registry/tables.ts';
import { hookPaths } from '../../../hooks/home.ts';
import { eventually } from '../../support/intake.ts';
import { protectedRepository } from '../../hooks/support.ts';
import { registryCall } from '../../support/registry.ts';
import { mustRun } from '../../support/run.ts';
import { sampleToken } from '../../support/samples.ts';
import { withSites } from '../../support/site.ts';

const { onSqlite } = await withSites(ava);

onSqlite('an event stays in its spool until SQLite has flushed it', async (t, site) => {
  const { db } = site.services;
  const org = await site.createOrg();
  const repo = await protectedRepository();
  await repo.commit({ key: sampleToken() });
  await repo.push();

  let release;
  const flushed = new Promise((resolve) => (release = resolve));
  db.flush = () => flushed;
  t.teardown(() => (release(), delete db.flush));
  await mustRun('cp', ['-r', repo.paths.spool, site.home]);
  await registryCall(site, org.owner, 'PUT', `/api/packages/${org.slug}/generic/a/1/a`, 'a');
  const stored = async (table) => (await db.of(table).count({})) > 0;
  const waiting = () =>
    [hookPaths(site.home).spool, accessSpoolOf(site.home)].map((spool) =>
      readdirSync(spool).some((name) => name.endsWith('.json')),
    );
  await eventually(async () => (await stored(pushEvents)) && stored(accessEvents));
  await site.anonymous('GET', '/users/me');
  t.deepEqual(waiting(), [true, true]);
  release();
  await eventually(() => !waiting().includes(true));
});
