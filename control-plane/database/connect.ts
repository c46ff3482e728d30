import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { Sequelize, Transaction } from 'sequelize';
import { sqliteDriver } from './sqlite-driver.ts';

/** The server's default may be unable to hold emoji, and other collations ignore letter case or trailing spaces. */
export const MYSQL_TEXT = { charset: 'utf8mb4', collate: 'utf8mb4_0900_bin' };

export async function connectSqlite(path: string): Promise<Sequelize> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  closeSync(openSync(path, 'a', 0o600));
  const sequelize = new Sequelize({
    dialect: 'sqlite',
    dialectModule: sqliteDriver,
    storage: path,
    logging: false,
    transactionType: Transaction.TYPES.IMMEDIATE,
    // Up to ten seconds, for a writer in another process.
    retry: { match: [/SQLITE_BUSY/], max: 500, backoffBase: 18, backoffExponent: 1 },
  });
  await sequelize.query('PRAGMA journal_mode = WAL');
  return sequelize;
}

/** `?ssl=true` asks for TLS with a verified certificate, and `?socket=PATH` for a Unix socket. */
export function connectMysql(url: string): Sequelize {
  const { hostname, port, username, password, pathname, searchParams } = new URL(url);
  return new Sequelize({
    dialect: 'mysql',
    host: hostname.replace(/^\[|\]$/g, ''),
    port: Number(port || 3306),
    username: decodeURIComponent(username),
    password: decodeURIComponent(password),
    database: decodeURIComponent(pathname.slice(1)),
    logging: false,
    // Under the default level a read after a lock would still see the rows of before the wait.
    isolationLevel: Transaction.ISOLATION_LEVELS.READ_COMMITTED,
    pool: { max: 16, acquire: 10_000 },
    dialectOptions: {
      connectTimeout: 5000,
      // An update then counts the rows that it matched, as SQLite does.
      flags: 'FOUND_ROWS',
      socketPath: searchParams.get('socket') ?? undefined,
      ssl: searchParams.get('ssl') === 'true' ? { verifyIdentity: true } : undefined,
    },
  });
}
