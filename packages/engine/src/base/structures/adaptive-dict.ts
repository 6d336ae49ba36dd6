import { stringBytes } from "../text/bytes.js";
import { ABSENT, DICT_ROW_BYTES, Dict, type Rows } from "./dict.js";
import type { Freeze } from "./freeze.js";
import {
  fitsPacked,
  PACKED_ELEMENT_BYTES_MAX,
  PACKED_ENTRIES_MAX,
  PackedList,
  packsLongElement,
} from "./packed-list.js";

const ARRAY_OVERHEAD_BYTES = 128;
const ARRAY_SLOT_BYTES = 10;
const INDEXED_OVERHEAD_BYTES = 512;

/** How far a collection has grown. It never goes back, except when a change is undone. */
type Growth = "compact" | "long-entries" | "indexed";

/**
 * The base of hashes and sets: names, each with or without a value. A few short entries are packed into one string, a
 * few longer ones are kept in an array, and many go in a `Dict`. The first two forms keep their order and are searched
 * linearly. A removal only moves entries to lower positions, and a change of form moves none, so a scan misses nothing.
 */
export abstract class AdaptiveDict implements Rows<string> {
  /** This is not kept up to date while the entries are packed. */
  private textBytes = 0;
  private hasHeldLongEntry = false;

  constructor(private entries: PackedList | string[] | Dict<string> = new PackedList()) {}

  /** The slots that an entry takes in a compact form: 2 if it has a value. */
  protected abstract get width(): 1 | 2;

  get packedText(): string | undefined {
    return this.packedList?.text;
  }

  get packedList(): PackedList | undefined {
    return this.entries instanceof PackedList ? this.entries : undefined;
  }

  get growth(): Growth {
    if (this.entries instanceof Dict) return "indexed";
    return this.hasHeldLongEntry ? "long-entries" : "compact";
  }

  /** Whether it has stayed within the default limits of Redis's listpacks and intsets, in number and in length. */
  get isCompact(): boolean {
    return this.growth === "compact";
  }

  get size(): number {
    return this.entries instanceof Dict ? this.entries.size : this.entries.length >> (this.width - 1);
  }

  get isExhausted(): boolean {
    return this.size === 0;
  }

  get bytes(): number {
    return this.entriesBytes;
  }

  protected get entriesBytes(): number {
    const { entries, textBytes } = this;
    if (entries instanceof PackedList) return stringBytes(entries.text);
    if (entries instanceof Dict) return textBytes + INDEXED_OVERHEAD_BYTES + entries.size * DICT_ROW_BYTES;
    return textBytes + ARRAY_OVERHEAD_BYTES + entries.length * ARRAY_SLOT_BYTES;
  }

  /** The name's position, or ABSENT. */
  find(name: string): number {
    const { entries, width } = this;
    if (entries instanceof Dict) return entries.find(name);
    // The shift turns a slot into a position, and leaves -1 (ABSENT) as it is.
    if (entries instanceof PackedList) return entries.indexOf(name, width) >> (width - 1);
    for (let at = 0; at < entries.length; at += width) {
      if (entries[at] === name) return at >> (width - 1);
    }
    return ABSENT;
  }

  keyAt(position: number): string {
    return this.entries instanceof Dict ? this.entries.keyAt(position) : slotOf(this.entries, this.width * position);
  }

  /** Returns "" in a set, whose entries have no value. */
  valueAt(position: number): string {
    if (this.width === 1) return "";
    return this.entries instanceof Dict ? this.entries.valueAt(position) : slotOf(this.entries, 2 * position + 1);
  }

  /** This must not be called on a set, whose entries have no value. */
  setValueAt(position: number, value: string): void {
    if (value.length > PACKED_ELEMENT_BYTES_MAX || this.isLongAndPacked) {
      this.admitLongEntry(value.length, value.length - this.valueAt(position).length);
    }
    const { entries } = this;
    if (entries instanceof PackedList) {
      this.entries = entries.with(2 * position + 1, value);
      return;
    }
    this.textBytes += stringBytes(value) - stringBytes(this.valueAt(position));
    if (entries instanceof Dict) entries.setValueAt(position, value);
    else entries[2 * position + 1] = value;
  }

  removeAt(position: number): void {
    const { entries, width } = this;
    if (entries instanceof PackedList) {
      this.entries = entries.toSpliced(width * position, width);
      return;
    }
    this.textBytes -= this.entryBytes(this.keyAt(position), this.valueAt(position));
    if (entries instanceof Dict) entries.removeAt(position);
    else entries.splice(width * position, width);
  }

  /** Adds a name that is absent. It is the exact inverse of `removeAt`. */
  insertAt(position: number, name: string, value = ""): void {
    const longest = Math.max(name.length, value.length);
    if (longest > PACKED_ELEMENT_BYTES_MAX || this.isLongAndPacked) {
      this.admitLongEntry(longest, 2 + name.length + value.length);
    }
    if (this.size >= PACKED_ENTRIES_MAX) this.unpack();
    const { entries, width } = this;
    if (!(entries instanceof PackedList)) this.textBytes += this.entryBytes(name, value);
    if (entries instanceof Dict) entries.restoreAt(position, name, value);
    // Unlike push, toSpliced leaves no spare capacity, which would double the size of a small collection.
    else if (width === 1) this.entries = entries.toSpliced(position, 0, name);
    else this.entries = entries.toSpliced(2 * position, 0, name, value);
  }

  /** When a change is undone, this returns to the form from before it, given the `growth` of that time. */
  restoreGrowth(growth: Growth): void {
    if (growth === "indexed") return;
    this.hasHeldLongEntry = growth === "long-entries";
    if (!(this.entries instanceof Dict)) return;
    const entryAt = (at: number) => [this.keyAt(at), this.valueAt(at)].slice(0, this.width);
    this.entries = Array.from({ length: this.size }, (_, at) => entryAt(at)).flat();
  }

  /** Replaces all the entries, as when a change that unpacked them is undone. */
  repack(list: PackedList, isCompact: boolean): void {
    this.entries = list;
    this.textBytes = 0;
    this.hasHeldLongEntry = !isCompact;
  }

  unpack(): boolean {
    if (!(this.entries instanceof PackedList)) return false;
    this.entries = this.entries.toArray();
    for (const text of this.entries) this.textBytes += stringBytes(text);
    return true;
  }

  freeze(freeze: Freeze): Rows<string> {
    return this.entries instanceof Dict ? this.entries.freeze(freeze) : this.toDict();
  }

  /** Call this before an insertion. It switches to a `Dict` if the size would pass `compactSizeMax`. */
  protected makeRoom(compactSizeMax: number): void {
    if (!(this.entries instanceof Dict) && this.size >= compactSizeMax) this.entries = this.toDict();
  }

  /** The entries as a packed list, if they are unpacked and would fit in one. */
  protected toPackedList(): PackedList | undefined {
    const { entries } = this;
    const fits =
      Array.isArray(entries) && (this.isCompact || this.width === 2) && fitsPacked(entries, this.width, this.isCompact);
    return fits ? PackedList.from(entries) : undefined;
  }

  protected copyTo(copy: AdaptiveDict): void {
    const { entries } = this;
    copy.entries = entries instanceof Dict ? this.toDict() : Array.isArray(entries) ? entries.slice() : entries;
    copy.textBytes = this.textBytes;
    copy.hasHeldLongEntry = this.hasHeldLongEntry;
  }

  /** Every change to such a list is checked against its limit, so that undoing one never has to unpack it. */
  private get isLongAndPacked(): boolean {
    return this.hasHeldLongEntry && this.entries instanceof PackedList;
  }

  /** Only a hash stays packed. A set has no packed form that remembers the long entry. */
  private admitLongEntry(elementBytes: number, addedBytes: number): void {
    this.hasHeldLongEntry = true;
    const listBytes = (this.packedList?.text.length ?? 0) + addedBytes;
    if (this.width === 1 || !packsLongElement(elementBytes, listBytes)) this.unpack();
  }

  private toDict(): Dict<string> {
    const dict = new Dict<string>();
    for (let at = 0; at < this.size; at++) dict.append(this.keyAt(at), this.valueAt(at));
    return dict;
  }

  private entryBytes(name: string, value: string): number {
    return stringBytes(name) + (this.width === 1 ? 0 : stringBytes(value));
  }
}

const slotOf = (entries: PackedList | string[], at: number) => (Array.isArray(entries) ? entries[at] : entries.at(at));
