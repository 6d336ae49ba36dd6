import type BetterSqlite from "better-sqlite3";

/** The driver would make these objects with generated code, which a process may forbid. */
export function selectRows<Row>(db: BetterSqlite.Database, query: string, ...values: number[]): Row[] {
  const statement = db.prepare<number[], unknown[]>(query).raw();
  const names = statement.columns().map(({ name }) => name);
  return statement.all(...values).map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])) as Row);
}
