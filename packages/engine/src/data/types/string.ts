import { STRING_TOO_LONG, WRONG_TYPE } from "../../base/protocol/errors.js";
import { ABSENT } from "../../base/structures/dict.js";
import type { Freeze, Originals } from "../../base/structures/freeze.js";
import { STRING_BYTES_MAX } from "../../base/text/bytes.js";
import type { Int64 } from "../../base/text/integers.js";
import type { Database } from "../keyspace/database.js";
import { Editor } from "../keyspace/editor.js";
import type { Container, Value } from "../keyspace/value.js";

/** Redis's limit, which the highest bit offsets need. It is 24 bytes more than fits in a single V8 string. */
export const MUTABLE_BYTES_MAX = 2 ** 29;

const OVERHEAD_BYTES = 256;
export const BUFFERED_BYTES_MIN = 32 * 1024;
export const BUFFERED_BYTES_MAX = 2 ** 20;
/** A buffer that is used again may be this many times as long as its new content. */
const REUSED_SLACK = 1.125;
/** Buffers below BUFFERED_BYTES_MAX fragment the allocator's heap, which was measured at 7% more than they hold. */
const ALLOCATOR_GAPS = 1.07;
/** From this size on, a loaded string stays in the buffer that it was read into, since a copy may not fit in memory. */
const UNCOPIED_BYTES_MIN = 8 * 2 ** 20;
const GROWTH = 1.5;
/**
 * Replayed writes grow a buffer by less. A snapshot does not record spare room, so a replay may grow strings that the
 * original writes did not. Even if all of them grow this much, data that writes were allowed to add can still load.
 */
const REPLAYED_GROWTH = 1.1;
const FROZEN_PAGE_BYTES = 64 * 1024;
const NO_BYTES = Buffer.alloc(0);

/** A string that is written in place, as APPEND, SETRANGE, bitmaps and HyperLogLogs need. */
export class MutableString implements Container {
  readonly type = "string";
  readonly encoding = "raw";
  readonly isExhausted = false;
  length: number;
  /** Holds the string, followed by zeros. */
  buffer: Buffer;
  private originals: Originals<number, Buffer> | undefined;

  constructor(content: string | Buffer = "") {
    this.length = content.length;
    // This avoids Node's buffer pool, where one small value would keep a whole slab alive.
    this.buffer = content.length === 0 ? NO_BYTES : Buffer.allocUnsafeSlow(content.length);
    if (typeof content === "string") this.buffer.write(content, "latin1");
    else content.copy(this.buffer);
  }

  get bytes(): number {
    return (
      OVERHEAD_BYTES + Math.floor(this.buffer.length * (this.buffer.length < BUFFERED_BYTES_MAX ? ALLOCATOR_GAPS : 1))
    );
  }

  clone(): MutableString {
    return new MutableString(viewBytes(this));
  }

  slice(start = 0, end = this.length): string {
    if (Math.min(end, this.length) - start > STRING_BYTES_MAX) throw STRING_TOO_LONG;
    return this.buffer.toString("latin1", start, Math.min(end, this.length));
  }

  charCodeAt(at: number): number {
    return this.buffer[at];
  }

  get pieces(): Iterable<Buffer> {
    return [viewBytes(this)];
  }

  /** The frozen pieces can be read only once, and each must be used before the string is next written. */
  freeze(freeze: Freeze): Pick<MutableString, "pieces"> {
    const bytes = viewBytes(this);
    const pageAt = (page: number) => bytes.subarray(page * FROZEN_PAGE_BYTES, (page + 1) * FROZEN_PAGE_BYTES);
    let next = 0;
    const isUnread = (page: number) => page >= next && page * FROZEN_PAGE_BYTES < bytes.length;
    const originals = freeze.add((page: number) => (isUnread(page) ? Buffer.from(pageAt(page)) : undefined));
    this.originals = originals;
    function* read() {
      while (isUnread(next)) {
        const piece = originals.get(next) ?? pageAt(next);
        originals.drop(next++);
        yield piece;
      }
    }
    return { pieces: read() };
  }

  /** Must be called before these bytes are overwritten. */
  prepareToWrite(start: number, end: number): void {
    if (this.originals === undefined) return;
    for (let page = Math.floor(start / FROZEN_PAGE_BYTES); page * FROZEN_PAGE_BYTES < end; page++) {
      this.originals.keep(page);
    }
  }

  /** The text must fit in the buffer. */
  replace(text: string): void {
    this.prepareToWrite(0, this.length);
    this.buffer.write(text, "latin1");
    if (text.length < this.length) this.buffer.fill(0, text.length, this.length);
    this.length = text.length;
  }

  /** Pads with zeros. Capacity grows by a factor, so that appending takes amortised constant time. */
  extendTo(length: number, growth = GROWTH): void {
    if (length > this.buffer.length) {
      const larger = Buffer.alloc(Math.min(Math.max(length, Math.ceil(growth * this.length)), MUTABLE_BYTES_MAX));
      this.buffer.copy(larger, 0, 0, this.length);
      this.buffer = larger;
    }
    this.length = Math.max(this.length, length);
  }
}

/** Either form of a string, read without copying it. */
export interface StringView {
  readonly length: number;
  slice(start?: number, end?: number): string;
  /** `at` must be below `length`. */
  charCodeAt(at: number): number;
}

/**
 * Stores a string in place of whatever the key held. A long one goes into a buffer, since V8's collector would copy it
 * twice and waste up to a third of its pages. From about a megabyte on, Node itself keeps a string outside the heap.
 */
export function writeString(db: Database, key: string, text: string, expiry?: Int64 | "keep"): void {
  if (text.length < BUFFERED_BYTES_MIN || text.length >= BUFFERED_BYTES_MAX) {
    db.overwrite(key, text, expiry);
    return;
  }
  const reused = reusableValue(db, key, text.length);
  db.overwrite(key, reused ?? new MutableString(text), expiry);
  // Only now, since `overwrite` lets a snapshot save the old content.
  reused?.replace(text);
}

/**
 * The key's value, if its buffer suits a new one of this length. V8 frees an old buffer only in a full collection, and
 * those took more than half of the time of a SET of 64 KB.
 */
function reusableValue(db: Database, key: string, length: number): MutableString | undefined {
  const row = db.shared.undo.isActive ? ABSENT : db.locate(key);
  const value = row === ABSENT ? undefined : db.table.valueAt(row);
  if (!(value instanceof MutableString)) return undefined;
  const capacity = value.buffer.length;
  return capacity >= length && capacity < Math.min(length * REUSED_SLACK, BUFFERED_BYTES_MAX) ? value : undefined;
}

/** Chooses the form of a long string that has been loaded. It takes the buffer over. */
export function loadedString(buffer: Buffer): string | MutableString {
  if (buffer.length >= BUFFERED_BYTES_MAX && buffer.length < UNCOPIED_BYTES_MIN) return buffer.toString("latin1");
  const value = new MutableString();
  value.buffer = buffer;
  value.length = buffer.length;
  return value;
}

export function isString(value: Value): value is string | MutableString {
  return typeof value === "string" || value instanceof MutableString;
}

/** Throws WRONGTYPE if the key holds something else. */
export function viewString(db: Database, key: string): string | MutableString | undefined {
  const value = db.get(key);
  if (value === undefined || isString(value)) return value;
  throw WRONG_TYPE;
}

/** Throws WRONGTYPE if the key holds something else. */
export function readString(db: Database, key: string): string | null {
  const value = viewString(db, key);
  return typeof value === "object" ? textOf(db, value) : (value ?? null);
}

/** A string that is written in place must be copied to be read, which throws OOM if there is no room. */
export function textOf(db: Database, value: string | MutableString, start = 0, end = value.length): string {
  if (typeof value !== "string") db.shared.room.reserveScratch(Math.max(Math.min(end, value.length) - start, 0));
  return value.slice(start, end);
}

/** Returns a range of a string as bytes. The result may share the value's memory, so it must not be written to. */
export function viewBytes(value: string | MutableString, start = 0, end = value.length): Buffer {
  return typeof value === "string" ? Buffer.from(value.slice(start, end), "latin1") : value.buffer.subarray(start, end);
}

/** Whether the string is exactly this text. A buffer is copied for the comparison only if the lengths agree. */
export function equalsText(value: string | MutableString, text: string): boolean {
  return value.length === text.length && value.slice() === text;
}

export class StringEditor extends Editor<MutableString> {
  /** The value, if it is still a plain string. The first write turns it into a `MutableString`. */
  private bare: string | undefined;

  constructor(db: Database, key: string) {
    const value = viewString(db, key);
    super(db, key, MutableString, typeof value === "string" ? undefined : value);
    if (typeof value === "string") this.bare = value;
  }

  get current(): StringView | undefined {
    return this.value ?? this.bare;
  }

  /** Overwrites from `offset` on, first padding with zeros up to there. */
  write(offset: number, text: string): void {
    const end = offset + text.length;
    if (end > MUTABLE_BYTES_MAX) throw STRING_TOO_LONG;
    const growth = this.db.shared.room.mayRefuse() ? GROWTH : REPLAYED_GROWTH;
    this.reserve(end, growth);
    if (this.bare !== undefined) {
      this.value = new MutableString(this.bare);
      this.bare = undefined;
      this.install(this.value, "keep");
    }
    const value = this.open();
    const inverse = this.isUndoable && inverseOfWrite(value, offset, end);
    value.prepareToWrite(offset, end);
    value.extendTo(end, growth);
    if (text.length === 1) value.buffer[offset] = text.charCodeAt(0);
    else value.buffer.write(text, offset, text.length, "latin1");
    this.changed(inverse);
  }

  private reserve(end: number, growth: number): void {
    if (end <= (this.value?.buffer.length ?? 0)) return;
    const length = this.current?.length ?? 0;
    const { room } = this.db.shared;
    // A bare string that does not grow is only copied, as it is when PFCOUNT caches its count.
    if (end > length) room.reserveData(Math.max(end, growth * length));
    else room.reserveScratch(length);
  }
}

function inverseOfWrite(value: MutableString, start: number, end: number): () => void {
  const { buffer, length } = value;
  const overwritten = value.slice(start, end);
  return () => {
    if (start < buffer.length) buffer.fill(0, start, Math.min(end, buffer.length)).write(overwritten, start, "latin1");
    value.buffer = buffer;
    value.length = length;
  };
}
