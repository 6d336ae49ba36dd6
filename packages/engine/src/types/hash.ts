import type { Database } from "../keyspace/database.js";
import { Editor } from "../keyspace/editor.js";
import { type Container, definePackedForm } from "../keyspace/value.js";
import { AdaptiveDict } from "../structures/adaptive-dict.js";
import { ABSENT } from "../structures/dict.js";
import { PackedList } from "../structures/packed-list.js";

/** Up to here fields keep their order of insertion, as they do in Redis by default. */
const COMPACT_FIELDS_MAX = 512;

interface ReadonlyHash {
  readonly size: number;
  /** A compact hash is scanned in one step. */
  readonly isCompact: boolean;
  get(field: string): string | undefined;
  /** Positions run from 0 to size - 1, and follow `Dict`'s rule for scans. */
  fieldAt(position: number): string;
  valueAt(position: number): string;
}

export class Hash extends AdaptiveDict implements Container, ReadonlyHash {
  readonly type = "hash";

  get encoding(): string {
    return this.isCompact ? "listpack" : "hashtable";
  }

  get packedForm(): number {
    return PACKED_FORM;
  }

  protected get width(): 2 {
    return 2;
  }

  clone(): Hash {
    const copy = new Hash();
    this.copyTo(copy);
    return copy;
  }

  get(field: string): string | undefined {
    const position = this.find(field);
    return position === ABSENT ? undefined : this.valueAt(position);
  }

  fieldAt(position: number): string {
    return this.keyAt(position);
  }

  /** Adds a field that is absent. */
  append(field: string, value: string): void {
    this.makeRoom(COMPACT_FIELDS_MAX);
    this.insertAt(this.size, field, value);
  }
}

const PACKED_FORM = definePackedForm((text) => new Hash(new PackedList(text)));

export function readHash(db: Database, key: string): ReadonlyHash | undefined {
  return db.getContainer(key, Hash);
}

export class HashEditor extends Editor<Hash> {
  constructor(db: Database, key: string) {
    super(db, key, Hash, db.getContainer(key, Hash));
  }

  get current(): ReadonlyHash | undefined {
    return this.value;
  }

  /** True if the field is new. */
  set(field: string, value: string): boolean {
    const hash = this.open();
    const position = hash.find(field);
    if (position !== ABSENT) {
      const previous = this.isUndoable ? hash.valueAt(position) : "";
      hash.setValueAt(position, value);
      this.changed(this.isUndoable && ((own) => own.setValueAt(position, previous)));
      return false;
    }
    const { isCompact } = hash;
    hash.append(field, value);
    this.changed(this.isUndoable && ((own) => own.takeBack(own.size - 1, isCompact)));
    return true;
  }

  delete(field: string): boolean {
    const position = this.value?.find(field) ?? ABSENT;
    if (position === ABSENT) return false;
    const hash = this.open();
    const value = hash.valueAt(position);
    hash.removeAt(position);
    this.changed(this.isUndoable && ((own) => own.insertAt(position, field, value)));
    return true;
  }
}
