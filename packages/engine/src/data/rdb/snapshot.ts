import type { Settings } from "../../base/settings/settings.js";
import { Freeze } from "../../base/structures/freeze.js";
import { dataTypeOf } from "../catalog/all.js";
import { OPCODE, type RdbVersion } from "../codec/format.js";
import { Output } from "../codec/output.js";
import type { ReadonlyKeyTable, TableWalk } from "../keyspace/key-table.js";
import type { Keyspace } from "../keyspace/keyspace.js";
import { bytesOf, type Value } from "../keyspace/value.js";
import { type SavedStates, writeStates } from "./module-states.js";
import { SlicedOutput } from "./sliced-output.js";
import { rdbTypeOf, writeValue } from "./values.js";

const CHUNK_BYTES = 128 * 1024;
/** These two bound the time that one chunk takes, when keys are tiny or most have been saved early. */
const CHUNK_KEYS_MAX = 4096;
const CHUNK_STEPS_MAX = 100_000;

export interface Snapshot {
  /** The version that was asked for, or the oldest later one that can hold the data. */
  readonly version: RdbVersion;
  /**
   * The next run of RDB records, in an ArrayBuffer of its own, or undefined after the last. It needs no other chunk,
   * except that a large key goes on through several. Call it between requests.
   */
  next(): Uint8Array | undefined;
  /** Abandons the snapshot. It does nothing if the snapshot has ended. */
  cancel(): void;
}

/** What a snapshot saves. The eviction policy among the settings decides what it says of each key's use. */
interface Source {
  readonly keyspace: Keyspace;
  readonly modules: { save(): SavedStates };
  readonly settings: Settings;
  readonly memory: { readonly policy: { noteSaved(bytes: number): void } };
}

/** Writers are held once more than `bytesMax` of saved data waits for `next`, and released when half is left. */
export interface Backpressure {
  readonly bytesMax: number;
  setHeld(isHeld: boolean): void;
}

interface SnapshotOptions {
  readonly rdbVersion: RdbVersion;
  readonly backpressure?: Backpressure;
}

/** An entry in the queue for `next`: a finished chunk, or the future chunks of a large, frozen value. */
interface Saved {
  readonly chunks: Iterator<Uint8Array>;
  readonly bytes: number;
  readonly freeze: Freeze | undefined;
  next: Saved | undefined;
}

const walkedSources = new WeakSet<Source>();

/**
 * Starts saving all databases and the modules' states as they are now, while commands go on: a key that is about to
 * change is saved first, and waits in memory for `next`. A large one is only frozen then, and is encoded in slices.
 * There is one snapshot at a time.
 */
export function startSnapshot(source: Source, { rdbVersion, backpressure }: SnapshotOptions): Snapshot {
  if (walkedSources.has(source)) throw new Error("A snapshot is already under way");
  return new Walk(source, Math.max(rdbVersion, source.keyspace.rdbVersion) as RdbVersion, backpressure);
}

function writeSelect(output: Output, dbIndex: number): void {
  output.byte(OPCODE.selectDb);
  output.length(dbIndex);
}

class Walk implements Snapshot {
  private first: Saved | undefined;
  private last: Saved | undefined;
  private savedBytes = 0;
  private isHeld = false;
  private readonly output = new Output((chunk) => this.queue([chunk].values(), chunk.length), 2 * CHUNK_BYTES);
  /** The walks that have yet to be finished, as a stack: the last one is in progress. */
  private readonly tables: TableWalk[] = [];
  private selectedDb: number | undefined;
  private keyCount = 0;

  constructor(
    private readonly source: Source,
    readonly version: RdbVersion,
    private readonly backpressure: Backpressure | undefined,
  ) {
    walkedSources.add(source);
    writeStates(this.output, source.modules.save());
    for (const db of source.keyspace.databases.toReversed()) {
      const { table, index } = db;
      this.tables.push(db.beginWalk((row) => this.save(table, row, index)));
    }
  }

  next(): Uint8Array | undefined {
    for (this.walkOn(); this.first !== undefined; this.walkOn()) {
      const { done, value } = this.first.chunks.next();
      if (!done) {
        this.source.memory.policy.noteSaved(value.length);
        return value;
      }
      this.first.freeze?.end();
      this.count(-this.first.bytes);
      this.first = this.first.next;
    }
    this.last = undefined;
    return undefined;
  }

  cancel(): void {
    while (this.tables.length > 0) this.releaseTable();
    for (let saved = this.first; saved !== undefined; saved = saved.next) saved.freeze?.end();
    this.first = this.last = undefined;
    this.count(-this.savedBytes);
  }

  /** Goes on until something has been saved, or no key is left. */
  private walkOn(): void {
    const { tables } = this;
    for (let steps = 0; this.first === undefined && tables.length > 0; steps++) {
      if (steps === CHUNK_STEPS_MAX) {
        this.select(0); // A chunk is never empty.
        this.cut();
      } else if (!tables[tables.length - 1].stepWalk()) {
        this.releaseTable();
        if (tables.length === 0 && this.output.size > 0) this.cut();
      }
    }
  }

  private queue(chunks: Iterator<Uint8Array>, bytes: number, freeze?: Freeze): void {
    // One huge key must not hold writers up for as long as it takes to encode.
    const bytesMax = Math.floor((this.backpressure?.bytesMax ?? 0) / 4);
    const saved = { chunks, bytes: Math.min(bytes, bytesMax), freeze, next: undefined };
    if (this.first === undefined || this.last === undefined) this.first = saved;
    else this.last.next = saved;
    this.last = saved;
    this.count(saved.bytes);
  }

  private count(bytes: number): void {
    const { backpressure } = this;
    this.savedBytes += bytes;
    if (backpressure === undefined) return;
    const isHeld = this.savedBytes > backpressure.bytesMax / (this.isHeld ? 2 : 1);
    if (isHeld !== this.isHeld) backpressure.setHeld(isHeld);
    this.isHeld = isHeld;
  }

  private releaseTable(): void {
    this.tables.pop()?.endWalk();
    if (this.tables.length === 0) walkedSources.delete(this.source);
  }

  private save(table: ReadonlyKeyTable, row: number, dbIndex: number): void {
    const value = table.valueAt(row);
    if (bytesOf(value) > CHUNK_BYTES) {
      this.saveLarge(table, row, dbIndex, value);
      return;
    }
    const { output } = this;
    this.select(dbIndex);
    this.writeHead(output, table, row, value);
    writeValue(output, value, this.version);
    if (++this.keyCount === CHUNK_KEYS_MAX || output.size >= CHUNK_BYTES) this.cut();
  }

  private saveLarge(table: ReadonlyKeyTable, row: number, dbIndex: number, value: Value): void {
    const output = new SlicedOutput(CHUNK_BYTES);
    // The order of keys does not matter, but the modules' states come first.
    if (this.output.size > 0) this.cut();
    writeSelect(output, dbIndex);
    this.writeHead(output, table, row, value);
    const freeze = new Freeze();
    this.queue(output.chunks(dataTypeOf(value).write(output, value, this.version, freeze)), bytesOf(value), freeze);
  }

  private writeHead(output: Output, table: ReadonlyKeyTable, row: number, value: Value): void {
    const expiryMs = table.expiryAt(row);
    if (expiryMs !== undefined) {
      output.byte(OPCODE.expiryMs);
      output.signed(expiryMs, 8);
    }
    this.writeUse(output, table.accessAt(row));
    output.byte(rdbTypeOf(value, this.version));
    output.string(table.keyAt(row));
  }

  /** Saves the key's frequency or idle time, if the eviction policy uses either. */
  private writeUse(output: Output, stamp: number): void {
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
    writeSelect(this.output, dbIndex);
  }

  private cut(): void {
    this.output.flush();
    this.selectedDb = undefined;
    this.keyCount = 0;
  }
}
