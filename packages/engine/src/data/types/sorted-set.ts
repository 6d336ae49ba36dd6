import { ABSENT, DICT_ROW_BYTES, Dict, type Rows } from "../../base/structures/dict.js";
import type { Freeze } from "../../base/structures/freeze.js";
import { PACKED_ELEMENT_BYTES_MAX, PACKED_ENTRIES_MAX, PackedList } from "../../base/structures/packed-list.js";
import { PackedRanks } from "../../base/structures/packed-ranks.js";
import { type EntryTest, type EntryVisitor, RankTree } from "../../base/structures/rank-tree.js";
import { stringBytes } from "../../base/text/bytes.js";
import type { Database } from "../keyspace/database.js";
import { Editor } from "../keyspace/editor.js";
import { type Container, definePackedForm, type SizeWatcher } from "../keyspace/value.js";

/** Up to this size there is no index and members are searched linearly, as they are in Redis by default. */
const COMPACT_MEMBERS_MAX = 128;
/** With fewer members, a tree is no quicker than a packed list. */
const UNPACKED_MEMBERS_MIN = 8;
const COMPACT_OVERHEAD_BYTES = 232;
const INDEXED_OVERHEAD_BYTES = 1024;
const TREE_ROW_BYTES = 28;
/** V8 allocates a number on the heap for each score in the index that is not a small integer. */
const BOXED_SCORE_BYTES = 16;

export interface ScoredMember {
  readonly member: string;
  readonly score: number;
}

export interface ReadonlySortedSet {
  readonly size: number;
  /** A compact set is scanned in one step. */
  readonly isCompact: boolean;
  scoreOf(member: string): number | undefined;
  /** The rank of the first entry that fails the test. It is quicker if told that the test reads only scores. */
  countWhile(test: EntryTest, readsMembers?: boolean): number;
  /** Visits the ranks from `start` up to, but not including, `end`, lowest score first. */
  walk(visit: EntryVisitor, start?: number, end?: number): void;
  /** Returns the entries that `walk` would visit. */
  slice(start?: number, end?: number): ScoredMember[];
  /** Positions run from 0 to size - 1. Unless the set is compact, they are rows of a `Dict` and not ranks. */
  entryAt(position: number): ScoredMember;
}

export class SortedSet implements Container, ReadonlySortedSet {
  readonly type = "zset";
  sizeWatcher: SizeWatcher | undefined = undefined;
  private order: PackedRanks | RankTree;
  /** Made once there are many members or a long one. ZSCAN walks it, since ranks can move both up and down. */
  private index: Dict<number> | undefined;
  /** This is not kept up to date while the set is packed. */
  private textBytes = 0;

  constructor(packed = new PackedList()) {
    this.order = new PackedRanks(packed);
  }

  get packedText(): string | undefined {
    return this.order instanceof PackedRanks ? this.order.list.text : undefined;
  }

  get packedForm(): number {
    return PACKED_FORM;
  }

  get isCompact(): boolean {
    return this.index === undefined;
  }

  get encoding(): string {
    return this.isCompact ? "listpack" : "skiplist";
  }

  get size(): number {
    return this.order.size;
  }

  get isExhausted(): boolean {
    return this.size === 0;
  }

  get bytes(): number {
    if (this.order instanceof PackedRanks) return stringBytes(this.order.list.text);
    if (this.isCompact) return this.textBytes + COMPACT_OVERHEAD_BYTES + this.size * TREE_ROW_BYTES;
    return this.textBytes + INDEXED_OVERHEAD_BYTES + this.size * (TREE_ROW_BYTES + DICT_ROW_BYTES + BOXED_SCORE_BYTES);
  }

  clone(): SortedSet {
    const copy = new SortedSet();
    this.walk((member, score) => copy.add(member, score));
    return copy;
  }

  scoreOf(member: string): number | undefined {
    return this.index === undefined ? this.order.scoreOf(member) : this.index.get(member);
  }

  countWhile(test: EntryTest, readsMembers = true): number {
    return this.order.countWhile(test, readsMembers);
  }

  walk(visit: EntryVisitor, start = 0, end = this.size): void {
    this.order.walk(start, end, visit);
  }

  slice(start = 0, end = this.size): ScoredMember[] {
    const entries: ScoredMember[] = [];
    this.order.walk(start, end, (member, score) => entries.push({ member, score }));
    return entries;
  }

  entryAt(position: number): ScoredMember {
    if (this.index === undefined) return this.slice(position, position + 1)[0];
    return { member: this.index.keyAt(position), score: this.index.valueAt(position) };
  }

  /** The frozen members are not in the order of their scores. */
  freeze(freeze: Freeze): Rows<number> {
    return this.index?.freeze(freeze) ?? this.toIndex();
  }

  /** Adds a member that is absent. The score must not be NaN. */
  add(member: string, score: number): void {
    if (this.order instanceof PackedRanks && !this.order.hasRoomFor(member)) this.plantTree();
    const outgrows = this.size === COMPACT_MEMBERS_MAX || member.length > PACKED_ELEMENT_BYTES_MAX;
    if (outgrows && this.isCompact) this.index = this.toIndex();
    this.restoreAt(this.size, member, withoutNegativeZero(score));
  }

  /** Undoes `add`, and drops the index if that `add` created it. */
  takeBack(member: string, score: number, wasCompact: boolean): void {
    this.remove(member, score);
    if (wasCompact) this.index = undefined;
  }

  /** Changes the score of a member that is present. */
  move(member: string, from: number, to: number): void {
    const { order, index } = this;
    const score = withoutNegativeZero(to);
    let stored = member;
    if (index !== undefined) {
      const row = index.find(member);
      index.setValueAt(row, score);
      stored = index.keyAt(row); // Tree and index go on sharing one copy of the text.
    }
    order.remove(stored, from);
    order.insert(stored, score);
  }

  /** Removes a member that is present, and returns the position for `restoreAt`. */
  remove(member: string, score: number): number {
    this.textBytes -= stringBytes(member);
    this.order.remove(member, score);
    const position = this.index?.find(member) ?? ABSENT;
    this.index?.removeAt(position);
    return position;
  }

  /** The inverse of `remove`. */
  restoreAt(position: number, member: string, score: number): void {
    this.textBytes += stringBytes(member);
    this.order.insert(member, score);
    this.index?.restoreAt(position, member, score);
  }

  unpack(): boolean {
    if (!(this.order instanceof PackedRanks) || this.size < UNPACKED_MEMBERS_MIN) return false;
    this.plantTree();
    return true;
  }

  packedCopy(): SortedSet | undefined {
    const { order } = this;
    const fits = order instanceof RankTree && this.isCompact && this.size <= PACKED_ENTRIES_MAX;
    return fits ? new SortedSet(PackedRanks.listOf(order)) : undefined;
  }

  private plantTree(): void {
    const entries = this.slice();
    this.order = new RankTree();
    this.textBytes = 0;
    for (const { member, score } of entries) this.restoreAt(0, member, score);
  }

  private toIndex(): Dict<number> {
    const index = new Dict<number>();
    this.walk((member, score) => index.append(member, score));
    return index;
  }
}

const PACKED_FORM = definePackedForm((text) => new SortedSet(new PackedList(text)));

/** Redis 7.2 turns -0 into 0 only in a small set. We always do, so that a score does not depend on the set's size. */
const withoutNegativeZero = (score: number) => score + 0;

export function readSortedSet(db: Database, key: string): ReadonlySortedSet | undefined {
  return db.getContainer(key, SortedSet);
}

export class SortedSetEditor extends Editor<SortedSet> {
  constructor(db: Database, key: string) {
    super(db, key, SortedSet, db.getContainer(key, SortedSet));
  }

  get current(): ReadonlySortedSet | undefined {
    return this.value;
  }

  /** Adds a member that is absent. */
  add(member: string, score: number): void {
    const set = this.open();
    const { isCompact } = set;
    set.add(member, score);
    this.changed(this.isUndoable && ((own) => own.takeBack(member, score, isCompact)));
  }

  /** Changes a member's score. `from` must be its present score. */
  move(member: string, from: number, to: number): void {
    const set = this.open();
    set.move(member, from, to);
    this.changed(this.isUndoable && ((own) => own.move(member, to, from)));
  }

  /** Removes a member that has this score. */
  remove(member: string, score: number): void {
    const set = this.open();
    const position = set.remove(member, score);
    this.changed(this.isUndoable && ((own) => own.restoreAt(position, member, score)));
  }
}
