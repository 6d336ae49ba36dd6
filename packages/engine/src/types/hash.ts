import type { Database } from "../keyspace/database.js";
import { Editor } from "../keyspace/editor.js";
import type { Container } from "../keyspace/value.js";
import { ABSENT, DICT_ROW_BYTES, Dict } from "../structures/dict.js";
import { stringBytes } from "../text/bytes.js";

/** Up to here fields keep their order of insertion, as they do in Redis by default. */
const COMPACT_FIELDS_MAX = 512;
const COMPACT_OVERHEAD_BYTES = 128;
const COMPACT_ROW_BYTES = 20;
const INDEXED_OVERHEAD_BYTES = 512;

export interface ReadonlyHash {
  readonly size: number;
  /** A compact hash is scanned in one step. */
  readonly isCompact: boolean;
  get(field: string): string | undefined;
  /** Positions run from 0 to size - 1, and follow `Dict`'s rule for scans. */
  fieldAt(position: number): string;
  valueAt(position: number): string;
}

export class Hash implements Container, ReadonlyHash {
  readonly type = "hash";
  /** Fields and values alternating while there are few, which is smaller and no slower. */
  entries: string[] | Dict<string> = [];
  private textBytes = 0;

  get isCompact(): boolean {
    return Array.isArray(this.entries);
  }

  get encoding(): string {
    return this.isCompact ? "listpack" : "hashtable";
  }

  get size(): number {
    return Array.isArray(this.entries) ? this.entries.length >> 1 : this.entries.size;
  }

  get isExhausted(): boolean {
    return this.size === 0;
  }

  get bytes(): number {
    if (this.isCompact) return this.textBytes + COMPACT_OVERHEAD_BYTES + this.size * COMPACT_ROW_BYTES;
    return this.textBytes + INDEXED_OVERHEAD_BYTES + this.size * DICT_ROW_BYTES;
  }

  clone(): Hash {
    const copy = new Hash();
    for (let at = 0; at < this.size; at++) copy.append(this.fieldAt(at), this.valueAt(at));
    return copy;
  }

  find(field: string): number {
    const { entries } = this;
    if (!Array.isArray(entries)) return entries.find(field);
    for (let at = 0; at < entries.length; at += 2) {
      if (entries[at] === field) return at >> 1;
    }
    return ABSENT;
  }

  get(field: string): string | undefined {
    const position = this.find(field);
    return position === ABSENT ? undefined : this.valueAt(position);
  }

  fieldAt(position: number): string {
    return Array.isArray(this.entries) ? this.entries[2 * position] : this.entries.keyAt(position);
  }

  valueAt(position: number): string {
    return Array.isArray(this.entries) ? this.entries[2 * position + 1] : this.entries.valueAt(position);
  }

  setValueAt(position: number, value: string): void {
    this.textBytes += stringBytes(value) - stringBytes(this.valueAt(position));
    if (Array.isArray(this.entries)) this.entries[2 * position + 1] = value;
    else this.entries.setValueAt(position, value);
  }

  /** Adds a field that is absent. */
  append(field: string, value: string): void {
    if (this.size === COMPACT_FIELDS_MAX && this.isCompact) {
      const dict = new Dict<string>();
      for (let at = 0; at < this.size; at++) dict.append(this.fieldAt(at), this.valueAt(at));
      this.entries = dict;
    }
    this.restoreAt(this.size, field, value);
  }

  removeAt(position: number): void {
    this.textBytes -= stringBytes(this.fieldAt(position)) + stringBytes(this.valueAt(position));
    if (Array.isArray(this.entries)) this.entries.splice(2 * position, 2);
    else this.entries.removeAt(position);
  }

  /** The inverse of `removeAt`. */
  restoreAt(position: number, field: string, value: string): void {
    this.textBytes += stringBytes(field) + stringBytes(value);
    // Unlike push, toSpliced leaves no spare capacity, which would double the size of a small hash.
    if (Array.isArray(this.entries)) this.entries = this.entries.toSpliced(2 * position, 0, field, value);
    else this.entries.restoreAt(position, field, value);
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
    this.changed(this.isUndoable && (() => hash.restoreAt(position, field, value)));
    return true;
  }
}
