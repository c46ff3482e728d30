import { AsyncLocalStorage } from 'node:async_hooks';
import { ConnectionError, type QueryOptions, QueryTypes, type Sequelize, type Transaction } from 'sequelize';
import { coalesce } from '../core/coalesce.ts';
import { Rows } from './rows.ts';
import { flushWriteAheadLog } from './sqlite-flush.ts';
import type { Table } from './table.ts';

const DEADLOCK_ATTEMPTS = 4;

interface OpenTransaction {
  transaction: Transaction;
  afterCommit: (() => unknown)[];
  isOpen: boolean;
}

/** Every query made while `transaction` runs its work joins that transaction by itself, so none can be left out. */
export class Database {
  readonly dialect: 'mysql' | 'sqlite';
  readonly #context = new AsyncLocalStorage<OpenTransaction>();
  readonly #rows = new Map<Table, unknown>();
  readonly #flush = coalesce<void, void>(() => flushWriteAheadLog(this.sequelize));
  #lastWriter: Promise<unknown> = Promise.resolve();

  constructor(readonly sequelize: Sequelize) {
    this.dialect = sequelize.getDialect() as 'mysql' | 'sqlite';
    const query = sequelize.query.bind(sequelize) as (sql: unknown, options: QueryOptions) => Promise<unknown>;
    sequelize.query = ((sql: unknown, options: QueryOptions = {}) => {
      const transaction = options.transaction ?? this.#open()?.transaction;
      if (transaction || options.type === QueryTypes.SELECT) return query(sql, { ...options, transaction });
      return this.#inTurn(() => query(sql, options));
    }) as Sequelize['query'];
  }

  of<Of extends Table>(table: Of): Rows<Of> {
    if (!this.#rows.has(table)) this.#rows.set(table, new Rows(this.sequelize, table, () => this.isInTransaction()));
    return this.#rows.get(table) as Rows<Of>;
  }

  /** A raw query. Values go in `replacements`, as `:name`. */
  select<Row extends object>(sql: string, replacements: Record<string, unknown> = {}): Promise<Row[]> {
    return this.sequelize.query<Row>(sql, { type: QueryTypes.SELECT, replacements });
  }

  isInTransaction(): boolean {
    return this.#open() !== undefined;
  }

  /**
   * Joins the transaction that is open, or starts one. After a deadlock `work` runs again, and on SQLite every other
   * writer waits for it, so it must do nothing but use the database.
   */
  async transaction<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#open()) return work();
    for (let attempt = 1; ; attempt++) {
      const afterCommit: OpenTransaction['afterCommit'] = [];
      let result: Result;
      try {
        result = await this.#inTurn(() =>
          this.sequelize.transaction((transaction) => {
            const open = { transaction, afterCommit, isOpen: true };
            return this.#context.run(open, work).finally(() => {
              open.isOpen = false;
            });
          }),
        );
      } catch (error) {
        if (driverCodeOf(error) === 'ER_LOCK_DEADLOCK' && attempt < DEADLOCK_ATTEMPTS) continue;
        throw error;
      }
      for (const step of afterCommit) await step();
      return result;
    }
  }

  /** Runs `step` once the open transaction has committed, before `transaction` returns. */
  afterCommit(step: () => unknown): void {
    const open = this.#open();
    if (!open) throw new Error('afterCommit needs a transaction');
    open.afterCommit.push(step);
  }

  /** Makes what is committed outlast a power cut, as MySQL does by itself. For before it is vouched for elsewhere. */
  async flush(): Promise<void> {
    if (this.dialect === 'sqlite') await this.#flush();
  }

  async close(): Promise<void> {
    await this.#lastWriter;
    await this.sequelize.close();
  }

  #open(): OpenTransaction | undefined {
    const open = this.#context.getStore();
    return open?.isOpen ? open : undefined;
  }

  /** SQLite has one writer at a time, and ours queue here. */
  #inTurn<Result>(write: () => Promise<Result>): Promise<Result> {
    if (this.dialect === 'mysql') return write();
    const result = this.#lastWriter.then(write);
    this.#lastWriter = result.catch(() => {});
    return result;
  }
}

function driverCodeOf(error: unknown): string | undefined {
  return (error as { parent?: { code?: string } } | undefined)?.parent?.code;
}

const OUTAGE_CODES =
  /^(ECONN|EPIPE|ETIMEDOUT|PROTOCOL_|ER_(SERVER_SHUTDOWN|LOCK_|DISK_FULL|RECORD_FILE_FULL)|SQLITE_(BUSY|FULL|IOERR|CANTOPEN))/;

/** Whether an error means that the database cannot be used just now, not that the query was wrong. */
export function isDatabaseOutage(error: unknown): boolean {
  const isFatal = (error as { parent?: { fatal?: boolean } } | undefined)?.parent?.fatal === true;
  return error instanceof ConnectionError || isFatal || OUTAGE_CODES.test(driverCodeOf(error) ?? '');
}
