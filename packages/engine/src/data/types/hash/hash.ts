import { AdaptiveDict } from "../../../base/structures/adaptive-dict.js";
import { ABSENT } from "../../../base/structures/dict.js";
import { PackedList } from "../../../base/structures/packed-list.js";
import { type Container, definePackedForm, type SizeWatcher } from "../../keyspace/value.js";
import type { FieldExpiries } from "./field-expiries.js";
import type { ReadonlyHash } from "./live-fields.js";

/** Up to this size, fields keep their order of insertion, as they do in Redis by default. */
const COMPACT_FIELDS_MAX = 512;
/** Only hashes with expiring fields have this `rdbVersion`, so counting the version counts those hashes. */
export const EXPIRING_HASH_VERSION = 12;

export class Hash extends AdaptiveDict implements Container, ReadonlyHash {
  readonly type = "hash";
  /** Made when a field first gets an expiry time. From then on the hash cannot be stored as one packed string. */
  expiries: FieldExpiries | undefined;
  sizeWatcher: SizeWatcher | undefined = undefined;

  static fromPacked(list: PackedList, isCompact: boolean): Hash {
    const hash = new Hash(list);
    hash.repack(list, isCompact);
    return hash;
  }

  get encoding(): string {
    if (!this.isCompact) return "hashtable";
    return this.expiries === undefined ? "listpack" : "listpackex";
  }

  override get packedText(): string | undefined {
    return this.expiries === undefined ? this.packedList?.text : undefined;
  }

  get packedForm(): number {
    return this.isCompact ? PACKED_FORM : LONG_ENTRY_FORM;
  }

  override get bytes(): number {
    return this.entriesBytes + (this.expiries?.bytes ?? 0);
  }

  get nextExpiryMs(): number | undefined {
    return this.expiries?.nextMs;
  }

  get rdbVersion(): typeof EXPIRING_HASH_VERSION | undefined {
    return this.nextExpiryMs === undefined ? undefined : EXPIRING_HASH_VERSION;
  }

  get liveCount(): number {
    return this.size;
  }

  protected get width(): 2 {
    return 2;
  }

  clone(): Hash {
    const copy = new Hash();
    this.copyTo(copy);
    copy.expiries = this.expiries?.clone();
    return copy;
  }

  packedCopy(): Hash | undefined {
    const list = this.expiries === undefined ? this.toPackedList() : undefined;
    return list && Hash.fromPacked(list, this.isCompact);
  }

  get(field: string): string | undefined {
    const position = this.find(field);
    return position === ABSENT ? undefined : this.valueAt(position);
  }

  expiryOf(field: string): number | undefined {
    return this.expiries?.get(field);
  }

  isLiveAt(): boolean {
    return true;
  }

  /** Adds a field that is absent. */
  append(field: string, value: string): void {
    this.makeRoom(COMPACT_FIELDS_MAX);
    this.insertAt(this.size, field, value);
  }
}

const PACKED_FORM = definePackedForm((text) => new Hash(new PackedList(text)));
/** Redis's encoding of a hash changes for good once it has held a long entry. */
const LONG_ENTRY_FORM = definePackedForm((text) => Hash.fromPacked(new PackedList(text), false));
