import { ABSENT } from "../../base/structures/dict.js";
import type { Database } from "../../data/keyspace/database.js";
import type { Command } from "../table/command.js";

/** Under an LRM (least recently modified) policy only writes count as use, so this stamps the keys just written. */
export function stampWrittenKeys(db: Database, command: Command, args: readonly string[]): void {
  for (const { position, use } of command.findKeys(args)) {
    const key = args[position - 1];
    if (!use.startsWith("RO") && db.table.find(key) !== ABSENT) db.setAccess(key, db.shared.access.fresh());
  }
}
