import { DeadlineHeap } from "../../base/structures/deadline-heap.js";
import { ABSENT, DICT_ROW_BYTES, Dict, PREFETCH_KEYS_MAX } from "../../base/structures/dict.js";
import { NamedDeadlines } from "../../base/structures/named-deadlines.js";
import { stringBytes } from "../../base/text/bytes.js";
import type { Int64 } from "../../base/text/integers.js";
import { BusyKeys } from "./busy-keys.js";
import { bytesOf, type Container, PACKED_FORM_BITS, rdbVersionOf, type Value, wrapPacked } from "./value.js";

const DEADLINE_SLOT = 0;
const ACCESS = 1;
/** This column's low bits hold the value's packed form, and the rest the number of the last walk that saw the row. */
const MARKS = 2;
const COLUMNS = 3;
const FORM_MASK = (1 << PACKED_FORM_BITS) - 1;

const ROW_BYTES = DICT_ROW_BYTES + 4 * COLUMNS;
const DEADLINE_BYTES = 24;

/** Keeps the compiler from dropping reads whose result nothing needs. */
const prefetched = new Int32Array(PREFETCH_KEYS_MAX);

const storedForm = (value: Value): Value => (typeof value === "string" ? value : (value.packedText ?? value));
const isFromModule = (value: Value): value is Container => typeof value !== "string" && value.isFromModule === true;
const formOf = (value: Value, stored: Value) => (stored === value ? 0 : ((value as Container).packedForm as number));

/** The view of a table that everything but its `Database` gets. It has no way to change a key. */
export type ReadonlyKeyTable = Readonly<
  Pick<
    KeyTable,
    | "size"
    | "bytes"
    | "expiringCount"
    | "earliestExpiryMs"
    | "expiringRow"
    | "subexpiries"
    | "busyKeys"
    | "nextDueMs"
    | "rdbVersion"
    | "holdsModuleType"
    | "countOfRdbVersion"
    | "find"
    | "storedAsciiKey"
    | "prefetch"
    | "keyAt"
    | "valueAt"
    | "bytesAt"
    | "accessAt"
    | "isExpiredAt"
    | "expiryAt"
  >
>;

/** A walk that is under way. */
export type TableWalk = Pick<KeyTable, "stepWalk" | "endWalk">;

/** The keys of one database, by row. It is plain storage: `Database` decides what a change means. */
export class KeyTable {
  /** An estimate of the memory held. `Database` adds what editors change inside a value. */
  bytes = 0;

  readonly busyKeys: BusyKeys = new BusyKeys(this);

  private readonly dict = new Dict<Value>(COLUMNS);
  private readonly deadlines = new DeadlineHeap((row, slot) => this.dict.setExtraAt(row, DEADLINE_SLOT, slot));
  /** The exact form of expiry times that a double would round. */
  private readonly farDeadlines = new Dict<bigint>();

  /** These three are made when first needed, so that a table without such values does not pay for them. */
  private subkeyDeadlines: NamedDeadlines | undefined;
  private countsByRdbVersion: number[] | undefined;
  private countsByModuleType: Map<string, number> | undefined;

  /** Rows marked with this number need no visit from the current walk. */
  private walk = 0;
  private walkCursor = 0;
  private visit: ((row: number) => void) | undefined;

  get size(): number {
    return this.dict.size;
  }

  get expiringCount(): number {
    return this.deadlines.size;
  }

  get earliestExpiryMs(): number {
    return this.deadlines.earliestMs;
  }

  /** The keys that have expiring subkeys, ordered by the earliest expiry time of each. */
  get subexpiries(): Readonly<Omit<NamedDeadlines, "set">> | undefined {
    return this.subkeyDeadlines;
  }

  /** The earliest expiry time of a key or a subkey. */
  get nextDueMs(): number {
    return Math.min(this.earliestExpiryMs, this.subkeyDeadlines?.earliestMs ?? Infinity);
  }

  /** The highest `rdbVersion` of any value, or -1. It is kept up to date, as a file states its version up front. */
  get rdbVersion(): number {
    return this.countsByRdbVersion?.findLastIndex((count) => count > 0) ?? -1;
  }

  countOfRdbVersion(version: number): number {
    return this.countsByRdbVersion?.[version] ?? 0;
  }

  holdsModuleType(name: string): boolean {
    return (this.countsByModuleType?.get(name) ?? 0) > 0;
  }

  /** Returns the nth of the rows that have an expiry time. Number 0 expires first, and the rest are unordered. */
  expiringRow(nth: number): number {
    return this.deadlines.idAt(nth);
  }

  find(key: string): number {
    return this.dict.find(key);
  }

  storedAsciiKey(text: string): string | undefined {
    return this.dict.storedAscii(text);
  }

  /** Warms the processor's cache for these keys, their values and their expiry times. The table must not be empty. */
  prefetch(keys: readonly string[], count: number): void {
    const rows = this.dict.prefetch(keys, count);
    for (let i = 0; i < count; i++)
      prefetched[i] = bytesOf(this.dict.valueAt(rows[i])) + Number(this.isExpiredAt(rows[i], 0));
  }

  keyAt(row: number): string {
    return this.dict.keyAt(row);
  }

  valueAt(row: number): Value {
    const stored = this.dict.valueAt(row);
    const form = this.dict.extraAt(row, MARKS) & FORM_MASK;
    return form === 0 ? stored : wrapPacked(form, stored as string);
  }

  bytesAt(row: number): number {
    return ROW_BYTES + stringBytes(this.keyAt(row)) + bytesOf(this.dict.valueAt(row));
  }

  /** The row's stamp from `AccessClock`. */
  accessAt(row: number): number {
    return this.dict.extraAt(row, ACCESS);
  }

  setAccessAt(row: number, stamp: number): void {
    this.dict.setExtraAt(row, ACCESS, stamp);
  }

  isExpiredAt(row: number, nowMs: number): boolean {
    const slot = this.dict.extraAt(row, DEADLINE_SLOT);
    return slot !== ABSENT && this.deadlines.timeAt(slot) < nowMs;
  }

  expiryAt(row: number): Int64 | undefined {
    const slot = this.dict.extraAt(row, DEADLINE_SLOT);
    if (slot === ABSENT) return undefined;
    const timeMs = this.deadlines.timeAt(slot);
    return Number.isSafeInteger(timeMs) ? timeMs : this.farDeadlines.get(this.keyAt(row));
  }

  setExpiryAt(row: number, atMs: Int64 | undefined): void {
    const slot = this.dict.extraAt(row, DEADLINE_SLOT);
    if (slot !== ABSENT && !Number.isSafeInteger(this.deadlines.timeAt(slot))) {
      this.farDeadlines.removeAt(this.farDeadlines.find(this.keyAt(row)));
    }
    if (typeof atMs === "bigint") this.farDeadlines.append(this.keyAt(row), atMs);

    if (atMs === undefined) {
      if (slot === ABSENT) return;
      this.deadlines.removeAt(slot);
      this.dict.setExtraAt(row, DEADLINE_SLOT, ABSENT);
      this.bytes -= DEADLINE_BYTES;
    } else if (slot === ABSENT) {
      this.deadlines.add(Number(atMs), row);
      this.bytes += DEADLINE_BYTES;
    } else {
      this.deadlines.reschedule(slot, Number(atMs));
    }
  }

  setValueAt(row: number, value: Value): void {
    const stored = storedForm(value);
    const previous = this.dict.valueAt(row);
    this.bytes += bytesOf(stored) - bytesOf(previous);
    if (isFromModule(previous)) this.countModuleValue(previous, -1);
    if (isFromModule(stored)) this.countModuleValue(stored, 1);
    if ((rdbVersionOf(previous) ?? rdbVersionOf(stored)) !== undefined) {
      this.track(this.keyAt(row), rdbVersionOf(previous), stored);
    }
    this.dict.setValueAt(row, stored);
    this.dict.setExtraAt(row, MARKS, (this.dict.extraAt(row, MARKS) & ~FORM_MASK) | formOf(value, stored));
  }

  /** Adds an absent key. `row` is the end of the table or, to undo `removeAt`, the row that the key had. */
  insertAt(row: number, key: string, value: Value, access: number): void {
    const last = this.size;
    const stored = storedForm(value);
    this.dict.restoreAt(row, key, stored);
    if (row !== last) this.followMove(last);
    this.fillRow(row, key, value, stored, access);
  }

  /** Adds an absent key without indexing it yet, which is faster if no key is looked up before `index` is called. */
  appendUnindexed(key: string, value: Value, access: number): void {
    const stored = storedForm(value);
    const row = this.dict.appendUnindexed(key, stored);
    this.fillRow(row, key, value, stored, access);
  }

  index(): void {
    this.dict.index();
  }

  removeAt(row: number): void {
    this.setExpiryAt(row, undefined);
    this.bytes -= this.bytesAt(row);
    const stored = this.dict.valueAt(row);
    if (isFromModule(stored)) this.countModuleValue(stored, -1);
    const version = rdbVersionOf(stored);
    if (version !== undefined) this.track(this.keyAt(row), version, "");
    this.dict.removeAt(row);
    if (row < this.size) this.followMove(row);
  }

  /** Must follow each change to a key whose value had an `rdbVersion`, or has one now. */
  track(key: string, versionBefore: number | undefined, value: Value): void {
    const version = rdbVersionOf(value);
    this.countsByRdbVersion ??= [];
    const counts = this.countsByRdbVersion;
    if (versionBefore !== undefined) counts[versionBefore]--;
    if (version !== undefined) counts[version] = (counts[version] ?? 0) + 1;

    const nextExpiryMs = typeof value === "string" ? undefined : value.nextExpiryMs;
    if (nextExpiryMs !== undefined) this.subkeyDeadlines ??= new NamedDeadlines();
    this.subkeyDeadlines?.set(key, nextExpiryMs);
  }

  get isWalking(): boolean {
    return this.visit !== undefined;
  }

  /**
   * Starts a point-in-time walk: `visit` sees each key that exists now exactly once, as it is now, either from
   * `stepWalk` or just before the key changes. There is one walk at a time.
   */
  beginWalk(visit: (row: number) => void): void {
    if (this.isWalking) throw new Error("A walk of this table is already under way");
    this.walk = (this.walk + FORM_MASK + 1) | 0;
    this.walkCursor = this.size;
    this.visit = visit;
  }

  /** Advances the walk by one row. Returns false once no row is left. */
  stepWalk(): boolean {
    this.walkCursor = Math.min(this.walkCursor, this.size);
    if (this.walkCursor === 0) return false;
    this.visitIfDue(--this.walkCursor);
    return true;
  }

  endWalk(): void {
    this.visit = undefined;
  }

  /** Must precede every change to a row or its value. */
  visitIfDue(row: number): void {
    if (this.visit === undefined) return;
    const marks = this.dict.extraAt(row, MARKS);
    if ((marks & ~FORM_MASK) === this.walk) return;
    this.dict.setExtraAt(row, MARKS, this.walk | (marks & FORM_MASK));
    this.visit(row);
  }

  private fillRow(row: number, key: string, value: Value, stored: Value, access: number): void {
    this.dict.setExtraAt(row, DEADLINE_SLOT, ABSENT);
    this.dict.setExtraAt(row, ACCESS, access);
    this.dict.setExtraAt(row, MARKS, this.walk | formOf(value, stored));
    this.bytes += ROW_BYTES + stringBytes(key) + bytesOf(stored);
    if (isFromModule(stored)) this.countModuleValue(stored, 1);
    if (rdbVersionOf(stored) !== undefined) this.track(key, undefined, stored);
  }

  private countModuleValue({ type }: Container, change: number): void {
    this.countsByModuleType ??= new Map();
    this.countsByModuleType.set(type, (this.countsByModuleType.get(type) ?? 0) + change);
  }

  private followMove(row: number): void {
    const slot = this.dict.extraAt(row, DEADLINE_SLOT);
    if (slot !== ABSENT) this.deadlines.setIdAt(slot, row);
  }
}
