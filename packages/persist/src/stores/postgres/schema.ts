// Where a store's tables are, and how they are made.
import type { Query } from "./session.js";

/**
 * The numbers mean what they do for SQLite. Format 2 added the AOF, which this store lacks, so it went from 1 to 3. The
 * tables are the same in both, but the data of format 3 may define search indexes, which release 0.2.0 would lose.
 */
export const FORMAT_VERSION = 3;

/**
 * Statements name the tables in full. So no schema that appears later can change what they mean, and the session's
 * search path is left alone, which a pooler might pass on to other programs.
 */
export interface Tables {
  /** As it is in the catalog, without quotes. */
  readonly schema: string;
  readonly store: string;
  readonly log: string;
  readonly snapshot: string;
}

/** In the first schema on the search path that has a store, or else in the one for a new store. Null if none exists. */
export async function findTables(query: Query): Promise<Tables | null> {
  const [{ schema, quoted }] = await query<{ schema: string | null; quoted: string }>(
    `SELECT schema, quote_ident(schema) AS quoted FROM coalesce(
       (SELECT path.name FROM unnest(current_schemas(false)) WITH ORDINALITY AS path (name, place)
          JOIN pg_tables ON schemaname = path.name AND tablename = 'onelane_store'
        ORDER BY path.place LIMIT 1),
       current_schema()) AS schema`,
  );
  if (schema === null) return null;
  return {
    schema,
    store: `${quoted}.onelane_store`,
    log: `${quoted}.onelane_log`,
    snapshot: `${quoted}.onelane_snapshot`,
  };
}

/** A publication that takes in a table forbids updates to it unless it has a primary key, or this. */
const identifyRows = (store: string) => `ALTER TABLE ${store} REPLICA IDENTITY FULL`;

export async function createTables(query: Query, { store, log, snapshot }: Tables): Promise<void> {
  await query(`
    CREATE TABLE ${store} (
      format integer NOT NULL, owner uuid, generation bigint NOT NULL, position bigint NOT NULL,
      time_ms bigint NOT NULL, bytes bigint NOT NULL, unpacked_bytes bigint NOT NULL);
    CREATE TABLE ${log} (
      position bigint PRIMARY KEY, time_ms bigint NOT NULL, checksum bigint NOT NULL, data bytea NOT NULL);
    CREATE TABLE ${snapshot} (
      generation bigint, position bigint, time_ms bigint NOT NULL, checksum bigint NOT NULL, data bytea NOT NULL,
      PRIMARY KEY (generation, position));
    ${identifyRows(store)};
    ALTER TABLE ${log} ALTER data SET STORAGE EXTERNAL;
    ALTER TABLE ${snapshot} ALTER data SET STORAGE EXTERNAL;
    INSERT INTO ${store} VALUES (${FORMAT_VERSION}, NULL, 0, 0, 0, 0, 0)`);
}

/** Stores that were made by 0.2.0 or earlier lack the replica identity. Those releases can still open one that has it. */
export async function addReplicaIdentity(query: Query, { store }: Tables): Promise<void> {
  const lacking = await query(
    `SELECT FROM pg_class WHERE oid = $1::regclass AND relreplident = 'd'
       AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)`,
    [store],
  );
  if (lacking.length === 0) return;
  // A backup may be reading the table, or this role may not own it. The store works all the same until it is published,
  // and then PostgreSQL's error says what it lacks. The next connection tries again.
  await query(`SET LOCAL lock_timeout = 200; ${identifyRows(store)}`).catch(() => {});
}
