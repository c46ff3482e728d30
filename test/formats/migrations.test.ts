import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import test from 'ava';
import Sqlite from 'better-sqlite3';
import { loadSettings } from '../../cli/settings.ts';
import { migrate } from '../../control-plane/platform/database/migrate.ts';
import { MIGRATIONS } from '../../control-plane/platform/database/migrations/index.ts';
import { openServices } from '../../control-plane/server/open-services.ts';
import { replaceFile } from '../../hooks/files.ts';
import { PROJECT_ROOT } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';

const SCHEMA = 'SELECT name, sql FROM sqlite_master ORDER BY name';

// Migrations share the column types with the live tables, so a change to those would rewrite history unseen.
test('the released migrations still make the schema that the release made', async (t) => {
  const home = scratchFolder();
  const stored = readFileSync(join(PROJECT_ROOT, 'test/formats/v1/home/database/forgeward.sqlite.gz'));
  replaceFile(join(home, 'released.sqlite'), gunzipSync(stored));
  const released = new Sqlite(join(home, 'released.sqlite'));
  const { db } = await openServices(home, loadSettings(home, {}).server);
  t.teardown(() => (released.close(), db.close()));

  await migrate(db, MIGRATIONS.slice(0, released.prepare('SELECT name FROM migrations').all().length));
  t.deepEqual(await db.select(SCHEMA), released.prepare(SCHEMA).all());
});
