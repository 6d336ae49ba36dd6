import type BetterSqlite from "better-sqlite3";
import { messageOf, StoreError } from "../../errors.js";
import { hasCode } from "../../runtime/files.js";
import { loadPackage } from "../../runtime/installation.js";

export type Database = BetterSqlite.Database;

/** Version 13 comes prebuilt, but crashes Node 20. Version 12 is installed beside it under this name, and must be built. */
const FOR_NODE_20 = "better-sqlite3-node20";
const IS_NODE_20 = process.versions.node.startsWith("20.");

/** A bundled app has its own copy under the usual name, which on Node 20 must be version 12. */
function packageName(): string {
  if (!IS_NODE_20) return "better-sqlite3";
  const { version } = loadPackage<{ version: string }>("better-sqlite3/package.json");
  return Number.parseInt(version, 10) < 13 ? "better-sqlite3" : FOR_NODE_20;
}

/** The commands that mend a failure to load. npm drops an optional package that does not build, so it may be absent. */
function wayOut(error: unknown): string {
  if (!IS_NODE_20) return 'If your app is bundled, run "npm install better-sqlite3" where the bundle is';
  const commands = hasCode(error, "MODULE_NOT_FOUND")
    ? 'Run "npm install" again or, if your app is bundled, "npm install better-sqlite3@12" where the bundle is'
    : `With npm 11, run "npm rebuild better-sqlite3 ${FOR_NODE_20} --ignore-scripts=false". With pnpm, run "pnpm approve-builds"`;
  return `On Node 20, unlike later versions, it must be built, which may need Python, make and a C++ compiler. ${commands}`;
}

let Driver: typeof BetterSqlite | undefined;

/** better-sqlite3 is native, so it can be left out of a bundle, unbuilt, or built for another Node. */
export function loadDriver(): typeof BetterSqlite {
  if (Driver) return Driver;
  try {
    const loaded = loadPackage<typeof BetterSqlite>(packageName());
    new loaded(":memory:").close(); // The addon itself is loaded on first use.
    Driver = loaded;
    return loaded;
  } catch (error) {
    throw new StoreError(
      "unavailable",
      `The SQLite store needs the package better-sqlite3, which did not load (${messageOf(error).split("\n")[0]}). ` +
        `${wayOut(error)}. Or turn the log off with --appendonly no`,
    );
  }
}

export function connect(path: string, { readonly = false, timeout = 5000 } = {}): Database {
  return new (loadDriver())(path, { readonly, timeout, fileMustExist: true });
}

/** The driver would make these objects with generated code, which a process may forbid. */
export function selectRows<Row>(db: Database, query: string, ...values: number[]): Row[] {
  const statement = db.prepare<number[], unknown[]>(query).raw();
  const names = statement.columns().map(({ name }) => name);
  return statement.all(...values).map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])) as Row);
}

export const readPragma = (db: Database, name: string) => Number(db.pragma(name, { simple: true }));

/** Gives the number of pages in the WAL, and how many of them are in the main file too. NOOP only reports. */
export function checkpoint(db: Database, mode: "NOOP" | "PASSIVE" | "TRUNCATE") {
  return selectRows<{ log: number; checkpointed: number }>(db, `PRAGMA wal_checkpoint(${mode})`)[0];
}
