import { bisect } from "../../../base/structures/bisect.js";
import { elementBytes, LISTPACK_FRAME_BYTES } from "../../../base/structures/listpack-size.js";
import { type Int64, toInt64 } from "../../../base/text/integers.js";
import { type IdParts, partsOf, type StreamId } from "./id.js";

export interface Entry {
  readonly id: StreamId;
  /** Fields and values, alternating. */
  readonly pairs: string[];
}

/** The limits at which a node is full. 0 means no limit. */
export interface NodeLimits {
  readonly entriesMax: number;
  readonly bytesMax: number;
}

export const ENTRY_IS_DELETED = 1;
export const ENTRY_HAS_NODE_FIELDS = 2;

/** No node, and so no entry, is larger. */
export const NODE_BYTES_MAX = 2 ** 30;

export function textBytesOf(pairs: readonly string[]): number {
  let bytes = 0;
  for (let at = 0; at < pairs.length; at++) bytes += pairs[at].length;
  return bytes;
}

function difference(to: Int64, from: Int64): Int64 {
  if (typeof to === "number" && typeof from === "number") return to - from;
  return toInt64(BigInt.asIntN(64, BigInt(to) - BigInt(from))) as Int64;
}

/**
 * A run of entries. Trimming with `~` removes whole nodes only, so they fill up exactly as Redis's do: by the size
 * that they would have as a listpack, in which deleted entries still take room.
 */
export class StreamNode {
  /** The array is only ever appended to or replaced, so a snapshot can keep it and its length instead of a copy. */
  entries: Entry[] = [];
  /** These three fields cover every entry that was ever added, including deleted ones. */
  addedCount = 0;
  packedBytes: number;
  lastId: StreamId;
  private readonly base: IdParts;

  /** The ID and field names are those of the first entry added. */
  constructor(
    readonly baseId: StreamId,
    readonly fields: readonly string[],
  ) {
    this.lastId = baseId;
    this.base = partsOf(baseId);
    this.packedBytes = LISTPACK_FRAME_BYTES + elementBytes(fields.length) + elementBytes(0);
    for (const field of fields) this.packedBytes += elementBytes(field);
  }

  static startingWith({ id, pairs }: Entry): StreamNode {
    const fields = pairs.filter((_, at) => at % 2 === 0);
    return new StreamNode(id, fields);
  }

  clone(): StreamNode {
    return Object.assign(new StreamNode(this.baseId, this.fields), this, { entries: this.entries.slice() });
  }

  hasRoomFor({ pairs }: Entry, { entriesMax, bytesMax }: NodeLimits): boolean {
    if (entriesMax > 0 && this.addedCount >= entriesMax) return false;
    const countBytes = elementBytes(this.entries.length) + elementBytes(this.addedCount - this.entries.length);
    return this.packedBytes + countBytes + textBytesOf(pairs) < Math.min(bytesMax || Infinity, NODE_BYTES_MAX);
  }

  /** Counts a new entry towards the node's size. The caller then puts it in `entries`. */
  admit(entry: Entry): void {
    const { fields } = this;
    // The entry takes the node's strings for its field names, so that each name is in memory only once.
    if (this.hasFieldsOf(entry)) for (let at = 0; at < fields.length; at++) entry.pairs[2 * at] = fields[at];
    for (const element of this.pack(entry)) this.packedBytes += elementBytes(element);
    this.addedCount++;
    this.lastId = entry.id;
  }

  /** Returns the listpack elements that stand for an entry. The last element is the number of the others. */
  pack(entry: Entry): (string | Int64)[] {
    const { pairs } = entry;
    const { ms, sequence } = partsOf(entry.id);
    const isShort = this.hasFieldsOf(entry);
    const elements: (string | Int64)[] = [
      isShort ? ENTRY_HAS_NODE_FIELDS : 0,
      difference(ms, this.base.ms),
      difference(sequence, this.base.sequence),
    ];
    if (!isShort) elements.push(pairs.length / 2);
    for (let at = isShort ? 1 : 0; at < pairs.length; at += isShort ? 2 : 1) elements.push(pairs[at]);
    elements.push(elements.length);
    return elements;
  }

  /** The number of entries whose ID is below `id`. */
  countBelow(id: StreamId): number {
    return bisect(this.entries.length, (at) => this.entries[at].id < id);
  }

  private hasFieldsOf({ pairs }: Entry): boolean {
    return pairs.length === 2 * this.fields.length && this.fields.every((field, at) => field === pairs[2 * at]);
  }
}
