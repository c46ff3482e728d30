import { open, realpath } from 'node:fs/promises';
import type { Sequelize } from 'sequelize';
import { errorCode } from '../../../plugin/host/files.ts';

/**
 * Does what `synchronous = FULL` would do at every commit, but off the listener's thread. SQLite holds no lock on the
 * log that closing our descriptor could release. Without a log, it has itself flushed all to the main file.
 */
export async function flushWriteAheadLog(sequelize: Sequelize): Promise<void> {
  const { storage } = Reflect.get(sequelize, 'options') as { storage: string };
  const log = await open(`${await realpath(storage)}-wal`, 'r+').catch((error: unknown) => {
    if (errorCode(error) !== 'ENOENT') throw error;
  });
  if (!log) return;
  try {
    await log.datasync();
  } finally {
    await log.close();
  }
}
