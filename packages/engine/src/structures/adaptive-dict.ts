import { stringBytes } from "../text/bytes.js";
import { ABSENT, DICT_ROW_BYTES, Dict } from "./dict.js";

const COMPACT_OVERHEAD_BYTES = 128;
const COMPACT_SLOT_BYTES = 10;
const INDEXED_OVERHEAD_BYTES = 512;

/**
 * What hashes and sets are made of: names, each with or without a value. A few are kept in order in one plain
 * array, which is smaller and no slower. More are kept in a `Dict`. Positions follow `Dict`'s rule for scans.
 */
export abstract class AdaptiveDict {
  /** An insertion never changes the array that it finds here, so putting that array back restores the compact form. */
  entries: string[] | Dict<string> = [];
  private textBytes = 0;

  /** The slots that an entry takes in the compact form: 2 if it has a value. */
  protected abstract get width(): 1 | 2;

  get isCompact(): boolean {
    return Array.isArray(this.entries);
  }

  get size(): number {
    return Array.isArray(this.entries) ? this.entries.length >> (this.width - 1) : this.entries.size;
  }

  get isExhausted(): boolean {
    return this.size === 0;
  }

  get bytes(): number {
    const { entries, textBytes } = this;
    if (Array.isArray(entries)) return textBytes + COMPACT_OVERHEAD_BYTES + entries.length * COMPACT_SLOT_BYTES;
    return textBytes + INDEXED_OVERHEAD_BYTES + entries.size * DICT_ROW_BYTES;
  }

  /** The name's position, or ABSENT. */
  find(name: string): number {
    const { entries, width } = this;
    if (!Array.isArray(entries)) return entries.find(name);
    for (let at = 0; at < entries.length; at += width) {
      if (entries[at] === name) return at >> (width - 1);
    }
    return ABSENT;
  }

  removeAt(position: number): void {
    this.textBytes -= this.entryBytes(this.nameAt(position), this.valueAt(position));
    if (Array.isArray(this.entries)) this.entries.splice(this.width * position, this.width);
    else this.entries.removeAt(position);
  }

  /** Adds a name that is absent. It is the exact inverse of `removeAt`. */
  insertAt(position: number, name: string, value = ""): void {
    const { entries } = this;
    this.textBytes += this.entryBytes(name, value);
    if (!Array.isArray(entries)) entries.restoreAt(position, name, value);
    // Unlike push, toSpliced leaves no spare capacity, which would double the size of a small collection.
    else if (this.width === 1) this.entries = entries.toSpliced(position, 0, name);
    else this.entries = entries.toSpliced(2 * position, 0, name, value);
  }

  /** Empty where entries have no value. */
  valueAt(position: number): string {
    if (this.width === 1) return "";
    return Array.isArray(this.entries) ? this.entries[2 * position + 1] : this.entries.valueAt(position);
  }

  /** Only where entries have a value. */
  setValueAt(position: number, value: string): void {
    this.textBytes += stringBytes(value) - stringBytes(this.valueAt(position));
    if (Array.isArray(this.entries)) this.entries[2 * position + 1] = value;
    else this.entries.setValueAt(position, value);
  }

  protected nameAt(position: number): string {
    return Array.isArray(this.entries) ? this.entries[this.width * position] : this.entries.keyAt(position);
  }

  /** Comes before an insertion, and leaves the compact form if that would pass `compactSizeMax`. */
  protected makeRoom(compactSizeMax: number): void {
    if (this.isCompact && this.size >= compactSizeMax) this.entries = this.toDict();
  }

  protected copyTo(copy: AdaptiveDict): void {
    copy.entries = Array.isArray(this.entries) ? this.entries.slice() : this.toDict();
    copy.textBytes = this.textBytes;
  }

  private toDict(): Dict<string> {
    const dict = new Dict<string>();
    for (let at = 0; at < this.size; at++) dict.append(this.nameAt(at), this.valueAt(at));
    return dict;
  }

  private entryBytes(name: string, value: string): number {
    return stringBytes(name) + (this.width === 1 ? 0 : stringBytes(value));
  }
}
