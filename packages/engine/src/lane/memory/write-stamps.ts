import { ABSENT } from "../../base/structures/dict.js";
import type { Database } from "../../data/keyspace/database.js";
import type { Command } from "../table/command.js";

/** Under an LRM policy a look-up does not count as use of a key, so a command that has changed the data says which it wrote. */
export function stampWrittenKeys(db: Database, command: Command, args: readonly string[]): void {
  for (const { position, use } of command.findKeys(args)) {
    const key = args[position - 1];
    if (!use.startsWith("RO") && db.table.find(key) !== ABSENT) db.setAccess(key, db.shared.access.fresh());
  }
}
