import { listAccessEvents } from '../../control-plane/registry/access-log/service.ts';
import { encodeCursor } from '../../control-plane/platform/http/paging.ts';
import { startMysql } from '../support/mysql.ts';
import { loadSettings } from '../../cli/settings.ts';
import { indexName, migrate } from '../../control-plane/platform/database/migrate.ts';
import { accessEvents } from '../../control-plane/registry/tables.ts';
import { openServices } from '../../control-plane/server/open-services.ts';
import { scratchFolder } from '../support/scratch.ts';
import { atMost, figure } from './harness/figures.ts';
import { interleave } from './harness/rounds.ts';

const ORG_ID = 1;
const START_MS = Date.UTC(2030, 0, 1);

/** Each column of event number `n`. Every filter below fills a page in the smaller log too. */
const COLUMNS = {
  org_id: ORG_ID,
  org_slug: "'acme'",
  occurred_ms: `${START_MS} + n * 1000`,
  surface: "'api'",
  type: "IF(n % 41 = 0, 'pypi', 'npm')",
  name: "CONCAT('package-', n % 23)",
  name_key: "CONCAT('package-', n % 23)",
  version: "CONCAT('1.0.', n % 3)",
  file: "'package.tgz'",
  digest: "''",
  action: "IF(n % 53 = 0, 'upload', 'download')",
  actor_type: "'user'",
  actor_id: 'n % 59',
  actor_login: "CONCAT('user', n % 59)",
  actor_key: "CONCAT('user', n % 59)",
  client_ip: "CONCAT('192.0.2.', n % 61)",
  user_agent: "'npm/10.8.2 node/v20.19.0 linux x64'",
  method: "'GET'",
  status: 200,
  bytes: 100_000,
  decision: "IF(n % 67 = 0, 'blocked', 'allowed')",
};

const FILTERS = {
  'no filter': {},
  'name and version': { name: 'package-7', version: '1.0.1' },
  actor: { actor: 'user7' },
  address: { ip: '192.0.2.7' },
  decision: { decision: 'blocked' },
  action: { action: 'upload' },
  type: { type: 'pypi' },
  'a name that is not there': { name: 'absent' },
};

async function logOf(mysql, size) {
  const home = scratchFolder();
  const env = { FORGEWARD_DATABASE_URL: await mysql.createDatabase() };
  const services = await openServices(home, loadSettings(home, env).server);
  const { db } = services;
  // Indexes are built much faster at the end than row by row.
  await migrate(db, [{ name: '0007-access-log', tables: [{ ...accessEvents, indexes: [] }] }]);
  await db.sequelize.query(`INSERT INTO ${accessEvents.name} (${Object.keys(COLUMNS).join()})
    WITH RECURSIVE digits (d) AS (SELECT 0 UNION ALL SELECT d + 1 FROM digits WHERE d < 999)
    SELECT ${Object.values(COLUMNS).join()} FROM (SELECT a.d * 1000 + b.d AS n FROM digits a, digits b) numbers
    WHERE n < ${size} ORDER BY n`);
  const indexes = accessEvents.indexes.map(
    ({ fields }) => `ADD INDEX ${indexName(accessEvents.name, fields)} (${fields.join()})`,
  );
  await db.sequelize.query(`ALTER TABLE ${accessEvents.name} ${indexes.join()}`);
  return services;
}

/** Pages from a log of a million events and from one of 100,000, on MySQL. */
export default async function* () {
  const mysql = await startMysql('--innodb-buffer-pool-size=1G', '--innodb-redo-log-capacity=512M');
  const logs = [];
  try {
    for (const size of [1_000_000, 100_000]) logs.push(await logOf(mysql, size));
    // Behind 95% of the larger log.
    const cursor = encodeCursor([START_MS + 50_000 * 1000, 1]);
    for (const [title, filters] of Object.entries(FILTERS)) {
      const pagesOf = (services) => async () => {
        for (const query of [filters, { ...filters, cursor }]) {
          const { events } = await listAccessEvents(services, ORG_ID, query);
          if (events.length !== (filters.name === 'absent' ? 0 : 500))
            throw new Error(`${events.length} events by ${title}`);
        }
      };
      const { large, small } = await interleave({ large: pagesOf(logs[0]), small: pagesOf(logs[1]) }, { rounds: 15 });
      yield figure(`First and deep page of 1,000,000 events over 100,000: ${title}`, large.wallMs / small.wallMs, {
        target: atMost(2),
        detail: `${large.wallMs.toFixed(1)} / ${small.wallMs.toFixed(1)} ms`,
      });
    }
  } finally {
    for (const { db } of logs) await db.close();
    await mysql.stop();
  }
}
