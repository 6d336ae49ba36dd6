import { AdaptiveDict } from "../../base/structures/adaptive-dict.js";
import { bisect } from "../../base/structures/bisect.js";
import { ABSENT } from "../../base/structures/dict.js";
import { PackedList } from "../../base/structures/packed-list.js";
import { parseInt64 } from "../../base/text/integers.js";
import type { Database } from "../keyspace/database.js";
import { Editor } from "../keyspace/editor.js";
import { type Container, definePackedForm, type SizeWatcher } from "../keyspace/value.js";

// Up to these sizes, members are in the same order as in Redis by default: integers ascending, others as inserted.
const COMPACT_INTEGERS_MAX = 512;
const COMPACT_MEMBERS_MAX = 128;

export interface ReadonlyMemberSet {
  readonly size: number;
  /** A compact set is scanned in one step. */
  readonly isCompact: boolean;
  has(member: string): boolean;
  /** Positions run from 0 to size - 1. Unless the set is compact, members only move to lower ones, as scans need. */
  keyAt(position: number): string;
}

export class MemberSet extends AdaptiveDict implements Container, ReadonlyMemberSet {
  readonly type = "set";
  sizeWatcher: SizeWatcher | undefined = undefined;

  constructor(
    packed?: PackedList,
    /** Whether it is compact and has only ever held integers, which are then in ascending order. */
    public isNumeric = true,
  ) {
    super(packed);
  }

  get packedForm(): number {
    return this.isNumeric ? NUMERIC_FORM : PACKED_FORM;
  }

  get encoding(): string {
    if (this.isNumeric) return "intset";
    return this.isCompact ? "listpack" : "hashtable";
  }

  protected get width(): 1 {
    return 1;
  }

  clone(): MemberSet {
    const copy = new MemberSet();
    this.copyTo(copy);
    copy.isNumeric = this.isNumeric;
    return copy;
  }

  packedCopy(): MemberSet | undefined {
    const list = this.toPackedList();
    return list && new MemberSet(list, this.isNumeric);
  }

  override find(member: string): number {
    if (!this.isNumeric || this.packedText !== undefined) return super.find(member);
    const position = this.numericPositionOf(member);
    return position < this.size && this.keyAt(position) === member ? position : ABSENT;
  }

  has(member: string): boolean {
    return this.find(member) !== ABSENT;
  }

  /** Adds a member that is absent, and returns its position. */
  append(member: string): number {
    const staysNumeric = this.isNumeric && parseInt64(member) !== undefined;
    this.makeRoom(staysNumeric ? COMPACT_INTEGERS_MAX : COMPACT_MEMBERS_MAX);
    this.isNumeric = staysNumeric && this.isCompact;
    const position = this.isNumeric ? this.numericPositionOf(member) : this.size;
    this.insertAt(position, member);
    return position;
  }

  private numericPositionOf(member: string): number {
    return bisect(this.size, (position) => isLess(this.keyAt(position), member));
  }
}

const PACKED_FORM = definePackedForm((text) => new MemberSet(new PackedList(text), false));
const NUMERIC_FORM = definePackedForm((text) => new MemberSet(new PackedList(text), true));

/** Compares plainly written integers without parsing them. */
function isLess(a: string, b: string): boolean {
  const isNegative = a[0] === "-";
  if (isNegative !== (b[0] === "-")) return isNegative;
  if (a.length !== b.length) return a.length < b.length !== isNegative;
  return isNegative ? a > b : a < b;
}

export function readSet(db: Database, key: string): ReadonlyMemberSet | undefined {
  return db.getContainer(key, MemberSet);
}

export function membersOf(set: ReadonlyMemberSet | undefined): string[] {
  const members: string[] = [];
  for (let at = 0; set !== undefined && at < set.size; at++) members.push(set.keyAt(at));
  return members;
}

export class SetEditor extends Editor<MemberSet> {
  constructor(db: Database, key: string) {
    super(db, key, MemberSet, db.getContainer(key, MemberSet));
  }

  get size(): number {
    return this.value?.size ?? 0;
  }

  has(member: string): boolean {
    return this.value?.has(member) ?? false;
  }

  /** True if the member is new. */
  add(member: string): boolean {
    if (this.has(member)) return false;
    const set = this.open();
    const { growth, isNumeric } = set;
    const position = set.append(member);
    this.changed(
      this.isUndoable &&
        ((own) => {
          own.removeAt(position);
          own.restoreGrowth(growth);
          own.isNumeric = isNumeric;
        }),
    );
    return true;
  }

  delete(member: string): boolean {
    const position = this.value?.find(member) ?? ABSENT;
    if (position !== ABSENT) this.takeAt(position);
    return position !== ABSENT;
  }

  takeAt(position: number): string {
    const set = this.open();
    const member = set.keyAt(position);
    set.removeAt(position);
    this.changed(this.isUndoable && ((own) => own.insertAt(position, member)));
    return member;
  }
}
