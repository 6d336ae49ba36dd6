import { randomUUID } from "node:crypto";
import { checkFormat, damaged, notFound, StoreError, takenOver } from "../../errors.js";
import { endOf } from "../../format/records.js";
import type { OpenOptions, SnapshotInfo, Store, StoreContents, StoredRecord } from "../../store.js";
import { evictHolder, takeLock } from "./lock.js";
import { ownerName } from "./owner-name.js";
import { addReplicaIdentity, createTables, FORMAT_VERSION, findTables, type Tables } from "./schema.js";
import { type Query, Session } from "./session.js";

const SWEEP_ROWS = 256;
/** PostgreSQL refuses a message of 1 GiB, and each statement's data is copied on its way out. */
const STATEMENT_BYTES_MAX = 4 * 1024 * 1024;
/** A record's four numbers take at most this much as text. */
const RECORD_OVERHEAD_BYTES = 64;

const WAIT_FOR_DISK =
  "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

/** Starts every change. It yields no row to one who has lost the store, and makes a takeover wait for the change. */
const owned = (store: string) => `owned AS (SELECT generation, position FROM ${store} WHERE owner = $1 FOR SHARE)`;

/** The driver gives bigint as text, and float8 as a number. */
const RECORD_COLUMNS = `r.position::float8, r.time_ms::float8 AS "timeMs", r.checksum::float8, r.data`;

export async function openPostgresStore(url: string, options: OpenOptions): Promise<Store> {
  const store = new PostgresStore(url, options);
  try {
    await store.describe();
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}

function behindPooler(store: string): StoreError {
  return new StoreError(
    "unavailable",
    `The store ${store} is behind a pooler in transaction or statement mode, where its lock cannot keep a second ` +
      "server out. Connect to PostgreSQL directly, or through a pool in session mode (pool_mode=session in PgBouncer)",
  );
}

/** Splits the records into runs that each fit one statement. */
function slicesOf(records: readonly StoredRecord[]): StoredRecord[][] {
  const slices: StoredRecord[][] = [];
  let roomBytes = 0;
  for (const record of records) {
    const bytes = record.data.length + RECORD_OVERHEAD_BYTES;
    if (bytes > roomBytes) {
      slices.push([]);
      roomBytes = STATEMENT_BYTES_MAX;
    }
    slices[slices.length - 1].push(record);
    roomBytes -= bytes;
  }
  return slices;
}

/**
 * An advisory lock keeps a second server out while the owner's connection lives. The owner's ID in the table
 * keeps the first one out once the lock has passed on.
 */
class PostgresStore implements Store {
  readonly name: string;
  readonly #session: Session;
  readonly #owner = randomUUID();
  /** The server process of the last connection. */
  #backendPid: number | undefined;
  /** Chosen by the first connection, so that a later one comes back to the same tables and the same lock. */
  #tables!: Tables;
  #hasConnected = false;
  #end = 0;

  constructor(url: string, { readOnly, address }: OpenOptions) {
    this.#session = new Session(url, readOnly ? "onelane" : ownerName(address), async (query, isShared) => {
      // A reader's work is one transaction, which a pooler keeps in one session.
      if (!readOnly && (await isShared())) throw behindPooler(this.name);
      this.#tables ??= await this.#findTables(query, readOnly);
      if (readOnly) await this.#beginReading(query);
      else if (this.#hasConnected) await this.#reclaim(query);
      else await this.#claim(query);
      this.#end = (await this.#describe(query)).end;
      // The lock goes with the connection, so an idle owner would otherwise leave the store open to a second one.
      if (!readOnly && !this.#hasConnected) this.#session.stayConnected();
      this.#hasConnected = true;
    });
    this.name = this.#session.name;
  }

  describe(): Promise<StoreContents> {
    return this.#session.run((query) => this.#describe(query));
  }

  readLog(from: number, to: number): Promise<StoredRecord[]> {
    return this.#read(`${this.#tables.log} r`, from, to);
  }

  readSnapshot(from: number, to: number): Promise<StoredRecord[]> {
    return this.#read(`${this.#tables.snapshot} r JOIN ${this.#tables.store} USING (generation)`, from, to);
  }

  append(records: readonly StoredRecord[]): Promise<void> {
    return this.#session.run(async (query) => {
      if (records[0].position > this.#end) {
        const problem = `has lost the log after position ${this.#end}, as after a failover`;
        throw new StoreError("refused", `The store ${this.name} ${problem}. BGREWRITEAOF stores all the data anew`);
      }
      const slices = slicesOf(records);
      // One statement is a transaction by itself. A failure ends the connection, which rolls a longer one back.
      if (slices.length > 1) await query("BEGIN");
      for (const slice of slices) await this.#insert(query, slice);
      if (slices.length > 1) await query("COMMIT");
      this.#end = Math.max(this.#end, endOf(records[records.length - 1]));
    });
  }

  /** Every commit has already waited for PostgreSQL's disk. */
  sync(): void {}

  clearDraft(): Promise<void> {
    return this.#sweep(this.#tables.snapshot, "r.generation <> owned.generation");
  }

  async writeDraft({ position, timeMs, checksum, data }: StoredRecord): Promise<void> {
    const insert = `INSERT INTO ${this.#tables.snapshot} SELECT generation + 1, $2, $3, $4, $5 FROM owned`;
    await this.#session.run((query) => this.#change(query, insert, position, timeMs, checksum, data));
  }

  async commitDraft({ position, timeMs, bytes, unpackedBytes }: SnapshotInfo): Promise<void> {
    await this.#session.run(async (query) => {
      const switched = await query(
        `UPDATE ${this.#tables.store} s
         SET generation = generation + 1, position = $2, time_ms = $3, bytes = $4, unpacked_bytes = $5
         WHERE owner = $1
           AND $4 = (SELECT coalesce(sum(length(data)), 0)
                     FROM ${this.#tables.snapshot} r WHERE r.generation > s.generation)
         RETURNING 1`,
        [this.#owner, position, timeMs, bytes, unpackedBytes],
      );
      if (switched.length === 0) {
        await this.#checkOwner(query);
        throw new StoreError("refused", `The store ${this.name} has lost part of the new snapshot`);
      }
      this.#end = Math.max(this.#end, position);
    });
    await this.#sweep(this.#tables.log, "r.position < owned.position");
    await this.clearDraft();
  }

  close(): Promise<void> {
    return this.#session.close();
  }

  async #findTables(query: Query, readOnly: boolean): Promise<Tables> {
    const tables = await findTables(query);
    if (tables !== null) return tables;
    if (readOnly) throw notFound(this.name);
    throw new StoreError("unavailable", `The search path of ${this.name} has no schema that exists`);
  }

  async #beginReading(query: Query): Promise<void> {
    if (this.#hasConnected) throw new StoreError("unavailable", `The connection to ${this.name} was lost`);
    await query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    if (!(await this.#exists(query))) throw notFound(this.name);
  }

  async #claim(query: Query): Promise<void> {
    await this.#lock(query);
    if (await this.#exists(query)) await addReplicaIdentity(query, this.#tables);
    else await createTables(query, this.#tables);
    await query(`UPDATE ${this.#tables.store} SET owner = $1, format = $2`, [this.#owner, FORMAT_VERSION]);
  }

  async #reclaim(query: Query): Promise<void> {
    await this.#checkOwner(query);
    // PostgreSQL may not have noticed yet that our last connection is dead, and then that still holds the lock.
    await evictHolder(query, this.#tables.schema, this.#backendPid);
    await this.#lock(query);
    await addReplicaIdentity(query, this.#tables);
  }

  async #lock(query: Query): Promise<void> {
    await query(WAIT_FOR_DISK);
    this.#backendPid = await takeLock(query, this.#tables.schema, this.name);
  }

  async #checkOwner(query: Query): Promise<void> {
    if ((await query(`SELECT FROM ${this.#tables.store} WHERE owner = $1`, [this.#owner])).length === 0)
      throw takenOver(this.name);
  }

  /** Throws if there is a store, but not of our format. */
  async #exists(query: Query): Promise<boolean> {
    const tables = await query("SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'onelane_store'", [
      this.#tables.schema,
    ]);
    if (tables.length === 0) return false;
    const rows = await query<{ format: number }>(`SELECT format FROM ${this.#tables.store}`);
    if (rows.length !== 1) throw damaged(this.name, `its table onelane_store has ${rows.length} rows instead of one`);
    checkFormat(this.name, rows[0].format, FORMAT_VERSION);
    return true;
  }

  async #describe(query: Query): Promise<StoreContents> {
    const [{ end, ...snapshot }] = await query<SnapshotInfo & { end: number }>(
      `SELECT position::float8, time_ms::float8 AS "timeMs", bytes::float8, unpacked_bytes::float8 AS "unpackedBytes",
         greatest(position,
           (SELECT position + length(data) FROM ${this.#tables.log} ORDER BY position DESC LIMIT 1))::float8 AS end
       FROM ${this.#tables.store}`,
    );
    return { snapshot, end };
  }

  #read(source: string, from: number, to: number): Promise<StoredRecord[]> {
    const select = `SELECT ${RECORD_COLUMNS} FROM ${source} WHERE r.position >= $1 AND r.position < $2 ORDER BY r.position`;
    return this.#session.run((query) => query<StoredRecord>(select, [from, to]));
  }

  async #insert(query: Query, records: readonly StoredRecord[]): Promise<void> {
    // One blob and offsets into it, because the driver would send an array of blobs as hexadecimal text.
    await this.#change(
      query,
      `INSERT INTO ${this.#tables.log}
       SELECT r.position, r.time_ms, r.checksum, substring($2::bytea FROM (r.position - $3 + 1)::int FOR r.bytes)
       FROM owned, unnest($4::bigint[], $5::bigint[], $6::bigint[], $7::int[]) AS r (position, time_ms, checksum, bytes)
       ON CONFLICT DO NOTHING`,
      Buffer.concat(records.map((record) => record.data)),
      records[0].position,
      records.map((record) => record.position),
      records.map((record) => record.timeMs),
      records.map((record) => record.checksum),
      records.map((record) => record.data.length),
    );
  }

  /** Runs a statement that draws on `owned`, with parameters from $2 on, and returns how many rows it changed. */
  async #change(query: Query, statement: string, ...values: unknown[]): Promise<number> {
    const rows = await query<{ changes: number }>(
      `WITH ${owned(this.#tables.store)}, changed AS (${statement} RETURNING 1)
       SELECT (SELECT count(*) FROM changed)::int AS changes FROM owned`,
      [this.#owner, ...values],
    );
    if (rows.length === 0) throw takenOver(this.name);
    return rows[0].changes;
  }

  /** Deletes in slices, between which appends get their turn. */
  async #sweep(table: string, condition: string): Promise<void> {
    const slice = `DELETE FROM ${table}
      WHERE ctid = ANY (ARRAY (SELECT r.ctid FROM ${table} r, owned WHERE ${condition} LIMIT ${SWEEP_ROWS}))`;
    while ((await this.#session.run((query) => this.#change(query, slice))) === SWEEP_ROWS);
  }
}
