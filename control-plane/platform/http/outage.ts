import { ForgeError } from '../../../plugin/api.ts';
import { describeError } from '../core/log.ts';
import { isDatabaseOutage } from '../database/database.ts';
import { type Problem, unavailable } from './problems.ts';

const DISK_FAULTS: Record<string, string> = {
  ENOSPC: "The server's disk is full.",
  EDQUOT: "The server's disk is full.",
  SQLITE_FULL: "The server's disk is full.",
  ER_DISK_FULL: "The database's disk is full.",
  ER_RECORD_FILE_FULL: "The database's disk is full.",
  EROFS: "The server's disk cannot be written to.",
  EIO: "The server's disk cannot be used just now.",
  ESTALE: "The server's disk cannot be used just now.",
};

/** The 503 for an error that means that something we depend on is away, naming what. Undefined for any other. */
export function outageProblem(error: unknown): Problem | undefined {
  if (error instanceof ForgeError) return unavailable('The forge could not be asked.', error);
  const diskFault = DISK_FAULTS[describeError(error).code ?? ''];
  if (diskFault) return unavailable(diskFault, error);
  return isDatabaseOutage(error) ? unavailable('The database cannot be used just now.', error) : undefined;
}
