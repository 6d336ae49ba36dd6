import { OPCODE, type RdbVersion } from "../codec/format.js";
import { Output } from "../codec/output.js";
import type { ReadonlyKeyTable, TableWalk } from "../keyspace/key-table.js";
import type { Keyspace } from "../keyspace/keyspace.js";
import type { Settings } from "../settings/settings.js";
import { rdbTypeOf, writeLibraries, writeValue } from "./values.js";

const CHUNK_BYTES = 128 * 1024;
/** These two bound the time that a chunk takes where keys are tiny, or have been saved early. */
const CHUNK_KEYS_MAX = 4096;
const CHUNK_STEPS_MAX = 100_000;

export interface Snapshot {
  /**
   * The next run of RDB records, in an ArrayBuffer of its own, or undefined after the last. It needs no other chunk,
   * except that a key of over 256 MiB may go on in the next. Call it between requests.
   */
  next(): Uint8Array | undefined;
  /** Gives the snapshot up. It does nothing once that has ended. */
  cancel(): void;
}

/** What a snapshot saves. The eviction policy among the settings decides what it says of each key's use. */
interface Source {
  readonly keyspace: Keyspace;
  readonly functions: { sources(): readonly string[] };
  readonly settings: Settings;
}

const walkedSources = new WeakSet<Source>();

/**
 * Starts saving all databases and function libraries as they are now, while commands go on: a key that is about to
 * change is saved first, and waits in memory for `next`. There is one snapshot at a time.
 */
export function startSnapshot(source: Source, { rdbVersion }: { readonly rdbVersion: RdbVersion }): Snapshot {
  if (walkedSources.has(source)) throw new Error("A snapshot is already under way");
  return new Walk(source, rdbVersion);
}

class Walk implements Snapshot {
  private chunks: Uint8Array[] = [];
  private readonly output = new Output((chunk) => this.chunks.push(chunk), 2 * CHUNK_BYTES);
  /** The walks of the tables that have yet to be finished, the next one last. */
  private readonly tables: TableWalk[] = [];
  private selectedDb: number | undefined;
  private keyCount = 0;

  constructor(
    private readonly source: Source,
    private readonly version: RdbVersion,
  ) {
    walkedSources.add(source);
    writeLibraries(this.output, source.functions.sources());
    for (const db of source.keyspace.databases.toReversed()) {
      const { table, index } = db;
      this.tables.push(db.beginWalk((row) => this.save(table, row, index)));
    }
  }

  next(): Uint8Array | undefined {
    const { tables } = this;
    for (let steps = 0; this.chunks.length === 0 && tables.length > 0; steps++) {
      if (steps === CHUNK_STEPS_MAX) {
        this.select(0); // A chunk is never empty.
        this.cut();
      } else if (!tables[tables.length - 1].stepWalk()) {
        this.releaseTable();
        if (tables.length === 0 && this.output.size > 0) this.cut();
      }
    }
    return this.chunks.shift();
  }

  cancel(): void {
    while (this.tables.length > 0) this.releaseTable();
    this.chunks = [];
  }

  private releaseTable(): void {
    this.tables.pop()?.endWalk();
    if (this.tables.length === 0) walkedSources.delete(this.source);
  }

  private save(table: ReadonlyKeyTable, row: number, dbIndex: number): void {
    const { output, version } = this;
    const value = table.valueAt(row);
    const expiryMs = table.expiryAt(row);
    this.select(dbIndex);
    if (expiryMs !== undefined) {
      output.byte(OPCODE.expiryMs);
      output.signed(expiryMs, 8);
    }
    this.saveUse(table.accessAt(row));
    output.byte(rdbTypeOf(value, version));
    output.string(table.keyAt(row));
    writeValue(output, value, version);
    if (++this.keyCount === CHUNK_KEYS_MAX || output.size >= CHUNK_BYTES) this.cut();
  }

  /** Saves what the eviction policy goes by. */
  private saveUse(stamp: number): void {
    const { output } = this;
    const { access } = this.source.keyspace.shared;
    if (access.countsFrequency) {
      output.byte(OPCODE.frequency);
      output.byte(access.frequency(stamp));
    } else if (this.source.settings.values["maxmemory-policy"].endsWith("lru")) {
      output.byte(OPCODE.idle);
      output.length(Math.floor(access.idleMs(stamp) / 1000));
    }
  }

  private select(dbIndex: number): void {
    if (dbIndex === this.selectedDb) return;
    this.selectedDb = dbIndex;
    this.output.byte(OPCODE.selectDb);
    this.output.length(dbIndex);
  }

  private cut(): void {
    this.output.flush();
    this.selectedDb = undefined;
    this.keyCount = 0;
  }
}
