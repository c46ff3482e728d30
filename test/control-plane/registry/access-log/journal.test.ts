import { spawnSync } from 'node:child_process';
import { appendFileSync, readdirSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { abandonedJournals, Journal } from '../../../../control-plane/registry/access-log/journal.ts';
import { scratchFolder } from '../../../support/scratch.ts';

const EVENTS = [{ name: 'first\nline' }, { name: 'zweites Paket \u2713' }];

/** As the process `pid` would have left it. */
function journalOf(pid) {
  const folder = scratchFolder();
  const journal = new Journal(folder);
  for (const event of EVENTS) journal.add(event);
  const path = join(folder, `${journal.name}.${pid}.journal`);
  renameSync(join(folder, readdirSync(folder)[0]), path);
  return { folder, path, name: journal.name };
}

async function abandonedIn(folder) {
  const found = [];
  for await (const journal of abandonedJournals(folder)) found.push(journal);
  return found;
}

test("a dead process's journal gives its whole lines, under its batch's name", async (t) => {
  const { folder, path, name } = journalOf(spawnSync('true').pid);
  appendFileSync(path, '{"name":"to');
  const [journal] = await abandonedIn(folder);
  t.deepEqual([journal.name, journal.events], [name, EVENTS]);
  await journal.discard();
  t.deepEqual(readdirSync(folder), []);
});

test("a running process's journal is left alone, unless it is too old to be that process's", async (t) => {
  const { folder, path } = journalOf(process.ppid);
  const inAnHour = new Date(Date.now() + 3_600_000);
  utimesSync(path, inAnHour, inAnHour);
  t.deepEqual(await abandonedIn(folder), []);
  utimesSync(path, 0, 0);
  t.is((await abandonedIn(folder)).length, 1);
});

test('events that cannot be written stay in memory', async (t) => {
  const journal = new Journal(join(scratchFolder(), 'missing'));
  for (const event of EVENTS) journal.add(event);
  t.deepEqual(journal.events, EVENTS);
  await journal.discard();
});
