import type { Database } from "../keyspace/database.js";
import { ABSENT } from "../structures/dict.js";
import { type Command, FLAG } from "../table/command.js";

/** A generous allowance for the row, node or undo step that one argument can lead to. */
const ARGUMENT_BYTES = 128;
/** A result is worked out first and stored afterwards, so for a while it is held twice. */
const SOURCE_COPIES = 2;

export function argumentBytes(args: readonly string[]): number {
  let bytes = ARGUMENT_BYTES;
  for (let i = 0; i < args.length; i++) bytes += ARGUMENT_BYTES + args[i].length;
  return bytes;
}

/** At most what a write such as COPY or SUNIONSTORE builds from the keys that it only reads. */
export function derivedBytes({ table }: Database, command: Command, args: readonly string[]): number {
  if (command.has(FLAG.fast) || (command.spec.keys?.length ?? 0) < 2) return 0;
  let bytes = 0;
  for (const { position, use } of command.findKeys(args)) {
    const row = use.startsWith("RO") ? table.find(args[position - 1]) : ABSENT;
    if (row !== ABSENT) bytes += table.bytesAt(row);
  }
  return bytes * SOURCE_COPIES;
}
