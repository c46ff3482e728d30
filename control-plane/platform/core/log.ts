import { type DestinationStream, type Logger, pino } from 'pino';
import { logFile } from './log-file.ts';

const STDERR = 2;

/** Log ids, counts and route templates only: never a token, a login, a client's address, or a request's path. */
export type Log = Logger;

/** An error whose message was written to be logged. */
export class LoggableError extends Error {}

export function createLog(level: string, destination: DestinationStream = logFile(STDERR)): Log {
  return pino(
    { level, base: undefined, timestamp: pino.stdTimeFunctions.isoTime, serializers: { err: describeError } },
    destination,
  );
}

/** Libraries quote queries, paths and addresses in their messages, so only an error's kind and place are kept. */
export function describeError(error: unknown): { type: string; code?: string; message?: string; at?: string[] } {
  if (!(error instanceof Error)) return { type: typeof error };
  const { code, parent, cause } = error as { code?: string; parent?: { code?: string }; cause?: { code?: string } };
  return {
    type: error.constructor.name,
    code: code ?? parent?.code ?? cause?.code,
    message: error instanceof LoggableError ? error.message : undefined,
    at: error.stack
      ?.replace(error.message, '')
      .match(/(?<=^ {4}at ).*/gm)
      ?.slice(0, 8),
  };
}
