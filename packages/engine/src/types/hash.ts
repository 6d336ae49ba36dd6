import type { Database } from "../keyspace/database.js";
import { Editor } from "../keyspace/editor.js";
import type { Container } from "../keyspace/value.js";
import { AdaptiveDict } from "../structures/adaptive-dict.js";
import { ABSENT } from "../structures/dict.js";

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
    return this.nameAt(position);
  }

  /** Adds a field that is absent. */
  append(field: string, value: string): void {
    this.makeRoom(COMPACT_FIELDS_MAX);
    this.insertAt(this.size, field, value);
  }
}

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
      const previous = hash.valueAt(position);
      hash.setValueAt(position, value);
      this.changed(this.isUndoable && (() => hash.setValueAt(position, previous)));
      return false;
    }
    const { entries } = hash;
    hash.append(field, value);
    this.changed(
      this.isUndoable &&
        (() => {
          hash.removeAt(hash.size - 1);
          hash.entries = entries; // The field may have been the one that ended the compact form.
        }),
    );
    return true;
  }

  delete(field: string): boolean {
    const position = this.value?.find(field) ?? ABSENT;
    if (position === ABSENT) return false;
    const hash = this.open();
    const value = hash.valueAt(position);
    hash.removeAt(position);
    this.changed(this.isUndoable && (() => hash.insertAt(position, field, value)));
    return true;
  }
}
