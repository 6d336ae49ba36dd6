// Which store this is, and what its data has replaced. It is the first chunk of a snapshot, in the shape of an RDB
// auxiliary field, so that every kind of store keeps it and every copy carries it.
import { randomUUID } from "node:crypto";

export interface Lineage {
  /** The same for a store, and all its copies, from its first write on. */
  readonly id: string;
  /** Counts the times that its data was replaced by other data, which need not move its log's position. */
  readonly epoch: number;
  /** Fingerprints of Redis's files that hold nothing newer. Release 0.1.0 did not keep them, which leaves them unknown. */
  readonly supersedes: readonly string[] | undefined;
}

const SUPERSEDED_FILES_MAX = 16;
const FIELD = "onelane-lineage";
const AUX_OPCODE = 0xfa;
const LENGTH_IN_FOUR_BYTES = 0x80;
const OPENING = Buffer.from([AUX_OPCODE, FIELD.length, ...Buffer.from(FIELD), LENGTH_IN_FOUR_BYTES]);

/** The lineage of a store's next snapshot. `files` are superseded by it, and are null if they are not known. */
export function descend(from: Lineage | undefined, replacements: number, files: readonly string[] | null): Lineage {
  const { id, epoch, supersedes } = from ?? { id: randomUUID(), epoch: 0, supersedes: [] };
  const all = files && [...new Set([...files, ...(supersedes ?? [])])].slice(0, SUPERSEDED_FILES_MAX);
  return { id, epoch: epoch + replacements, supersedes: all ?? supersedes };
}

export function encodeLineage(lineage: Lineage): Uint8Array {
  const text = Buffer.from(JSON.stringify(lineage));
  const length = Buffer.alloc(4);
  length.writeUInt32BE(text.length);
  return Buffer.concat([OPENING, length, text]);
}

/** Undefined for a chunk of data. */
export function decodeLineage(chunk: Uint8Array): Lineage | undefined {
  if (!OPENING.equals(chunk.subarray(0, OPENING.length))) return undefined;
  return JSON.parse(Buffer.from(chunk.subarray(OPENING.length + 4)).toString());
}
