import Sqlite from 'better-sqlite3';

type Callback = (this: object, error: Error | null, rows?: unknown[]) => void;
type Parameters = unknown[] | Record<string, unknown>;

/** Waiting inside the driver would stop the whole process, so it gives up at once and Sequelize tries again. */
const BUSY_TIMEOUT_MS = 2;

/** better-sqlite3 behind the part of the unmaintained `sqlite3` package's interface that Sequelize calls. */
class Database {
  readonly #connection: Sqlite.Database;

  constructor(
    readonly filename: string,
    _mode: number,
    opened: (error: Error | null) => void,
  ) {
    this.#connection = new Sqlite(filename, { timeout: BUSY_TIMEOUT_MS });
    queueMicrotask(() => opened(null));
  }

  serialize(work: () => void): void {
    work();
  }

  run(sql: string, parameters: Parameters = [], done?: Callback): void {
    this.all(sql, parameters, done);
  }

  all(sql: string, parameters: Parameters | Callback, done?: Callback): void {
    if (typeof parameters === 'function') return this.all(sql, [], parameters);
    let outcome = {};
    let rows: unknown[] = [];
    try {
      const statement = this.#connection.prepare(sql);
      if (statement.reader) {
        rows = statement.all(bound(parameters));
      } else {
        const { changes, lastInsertRowid } = statement.run(bound(parameters));
        outcome = { changes, lastID: Number(lastInsertRowid) };
      }
    } catch (cause) {
      done?.call({}, asDriverError(cause as NodeJS.ErrnoException));
      return;
    }
    done?.call(outcome, null, rows);
  }

  close(done?: (error: Error | null) => void): void {
    this.#connection.close();
    done?.(null);
  }
}

function bound(parameters: Parameters): Parameters {
  const plain = (value: unknown): unknown => (typeof value === 'boolean' ? Number(value) : value);
  if (Array.isArray(parameters)) return parameters.map(plain);
  return Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name.replace(/^\$/, ''), plain(value)]));
}

/** Sequelize tells errors apart by the primary code and by this wording. */
function asDriverError({ code = 'SQLITE_ERROR', message }: NodeJS.ErrnoException): Error {
  const primary = code.split('_', 2).join('_');
  return Object.assign(new Error(`${primary}: ${message}`), { code: primary });
}

export const sqliteDriver = { Database, OPEN_READWRITE: 2, OPEN_CREATE: 4 };
