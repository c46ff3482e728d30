import { type Model, type ModelStatic, type Sequelize, Transaction, type WhereOptions } from 'sequelize';
import { definitionsOf, type NewRowOf, type RowOf, type Table } from './table.ts';

export type Where<Of extends Table> = WhereOptions<RowOf<Of>>;

export interface Query<Of extends Table> {
  order?: [column: keyof RowOf<Of> & string, direction: 'ASC' | 'DESC'][];
  limit?: number;
}

/** One table's rows, as plain typed objects. */
export class Rows<Of extends Table> {
  readonly model: ModelStatic<Model>;
  readonly #table: Of;

  constructor(sequelize: Sequelize, table: Of) {
    this.#table = table;
    const definitions = definitionsOf(table, sequelize.getDialect());
    this.model = sequelize.define(table.name, definitions, { tableName: table.name, timestamps: false });
  }

  async find(where: Where<Of>, query: Query<Of> = {}): Promise<RowOf<Of> | undefined> {
    return (await this.findAll(where, { ...query, limit: 1 }))[0];
  }

  async findAll(where: Where<Of>, query: Query<Of> = {}): Promise<RowOf<Of>[]> {
    return (await this.model.findAll({ where, ...query, raw: true })).map((row) => this.decode(row));
  }

  /** Like `find`, and other transactions that lock or change the row wait until this one ends. */
  async lock(where: Where<Of>): Promise<RowOf<Of> | undefined> {
    const row = await this.model.findOne({ where, lock: Transaction.LOCK.UPDATE, raw: true });
    return row ? this.decode(row) : undefined;
  }

  count(where: Where<Of>): Promise<number> {
    return this.model.count({ where });
  }

  async create(values: NewRowOf<Of>): Promise<RowOf<Of>> {
    return this.decode((await this.model.create(this.#encode(values))).get({ plain: true }) as object);
  }

  async createAll(rows: NewRowOf<Of>[], options: { ignoreDuplicates?: boolean } = {}): Promise<void> {
    if (rows.length)
      await this.model.bulkCreate(
        rows.map((row) => this.#encode(row)),
        options,
      );
  }

  /** Gives the number of rows that matched. */
  async update(where: Where<Of>, values: Partial<RowOf<Of>>): Promise<number> {
    return (await this.model.update(this.#encode(values), { where }))[0];
  }

  delete(where: Where<Of>): Promise<number> {
    return this.model.destroy({ where });
  }

  /** For the result of a raw query. */
  decode(stored: object): RowOf<Of> {
    const row: Record<string, unknown> = {};
    for (const name in this.#table.columns) row[name] = this.#table.columns[name]!.decode(Reflect.get(stored, name));
    return row as RowOf<Of>;
  }

  #encode(values: object): Record<string, unknown> {
    const given = Object.entries(values).filter(([, value]) => value !== undefined);
    return Object.fromEntries(
      given.map(([name, value]) => [name, this.#table.columns[name]?.encode?.(value) ?? value]),
    );
  }
}
