import { DataTypes, type ModelAttributeColumnOptions } from 'sequelize';

/** A column, with what it takes to get the same value back from MySQL and SQLite. */
export interface Column<Value, Optional extends boolean = false> {
  definition: ModelAttributeColumnOptions;
  /** Whether a new row may leave it out. */
  optional: Optional;
  decode(stored: unknown): Value;
  encode?(value: Value): unknown;
}

export type Columns = Record<string, Column<unknown, boolean>>;

export interface Index {
  fields: string[];
  unique?: boolean;
}

/** Declared in its area's `tables.ts`. Its row type and its Sequelize model both come from this. */
export interface Table<Shape extends Columns = Columns> {
  name: string;
  columns: Shape;
  indexes: Index[];
}

export type RowOf<Of extends Table> = { [Name in keyof Of['columns']]: ReturnType<Of['columns'][Name]['decode']> };

type OptionalNames<Of extends Table> = {
  [Name in keyof Of['columns']]: Of['columns'][Name]['optional'] extends true ? Name : never;
}[keyof Of['columns']];

export type NewRowOf<Of extends Table> = Omit<RowOf<Of>, OptionalNames<Of>> &
  Partial<Pick<RowOf<Of>, OptionalNames<Of>>>;

export function table<Shape extends Columns>(name: string, columns: Shape, indexes: Index[] = []): Table<Shape> {
  return { name, columns, indexes };
}

/** A released table as a later migration extends it. New columns must be nullable or have a default. */
export function extended<Shape extends Columns, More extends Record<string, Column<unknown, true>>>(
  base: Table<Shape>,
  columns: More,
  indexes: Index[] = [],
): Table<Shape & More> {
  return table(base.name, { ...base.columns, ...columns }, [...base.indexes, ...indexes]);
}

function required<Value>(type: ModelAttributeColumnOptions['type'], decode: (stored: unknown) => Value): Column<Value> {
  return { definition: { type, allowNull: false }, optional: false, decode };
}

export const column = {
  /** A primary key that counts up and is never used again. */
  id: (): Column<number, true> => ({
    definition: { type: DataTypes.BIGINT, primaryKey: true, autoIncrement: true },
    optional: true,
    decode: Number,
  }),
  integer: (): Column<number> => required(DataTypes.BIGINT, Number),
  float: (): Column<number> => required(DataTypes.DOUBLE, Number),
  boolean: (): Column<boolean> => required(DataTypes.BOOLEAN, Boolean),
  /** Only MySQL enforces the length, so validate it first. Money is a string too: SQLite's decimals are floats. */
  string: <Value extends string = string>(length = 255): Column<Value> =>
    required(DataTypes.STRING(length), (stored) => stored as Value),
  text: (): Column<string> => required(DataTypes.TEXT('long'), String),
  bytes: (): Column<Buffer> => required(DataTypes.BLOB('long'), (stored) => stored as Buffer),
  time: (): Column<Date> => required(DataTypes.DATE(3), (stored) => new Date(stored as string | Date)),
  /** Kept as text, since MySQL's own JSON type reorders keys. */
  json: <Value>(): Column<Value> => ({
    ...required(DataTypes.TEXT('long'), (stored) => JSON.parse(stored as string) as Value),
    encode: (value) => JSON.stringify(value),
  }),
};

export function nullable<Value>(base: Column<Value>): Column<Value | null, true> {
  return {
    definition: { ...base.definition, allowNull: true },
    optional: true,
    decode: (stored) => (stored === null || stored === undefined ? null : base.decode(stored)),
    encode: (value) => (value === null || !base.encode ? value : base.encode(value)),
  };
}

export function withDefault<Value extends string | number | boolean>(
  base: Column<Value>,
  value: Value,
): Column<Value, true> {
  return { ...base, definition: { ...base.definition, defaultValue: value }, optional: true };
}

export function primaryKey<Value>(base: Column<Value>): Column<Value> {
  return { ...base, definition: { ...base.definition, primaryKey: true } };
}

/** SQLite counts up only an INTEGER key, which is 64 bits wide there, and has one size of text. */
export function definitionsOf({ columns }: Table, dialect: string): Record<string, ModelAttributeColumnOptions> {
  const forDialect = (definition: ModelAttributeColumnOptions): ModelAttributeColumnOptions => {
    if (dialect === 'sqlite' && definition.autoIncrement) return { ...definition, type: DataTypes.INTEGER };
    if (dialect === 'sqlite' && definition.type instanceof DataTypes.TEXT)
      return { ...definition, type: DataTypes.TEXT };
    return { ...definition };
  };
  return Object.fromEntries(Object.entries(columns).map(([name, { definition }]) => [name, forDialect(definition)]));
}
