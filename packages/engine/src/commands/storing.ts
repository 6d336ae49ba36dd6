import type { Database } from "../data/keyspace/database.js";
import { bytesOf, typeOf, type Value } from "../data/keyspace/value.js";
import type { Client } from "../lane/dispatch/client.js";

const JOURNAL_BATCH_LENGTH = 1024;

/** Stores a computed value in place of whatever the key held. If the value is empty, it deletes the key instead. */
export function storeResult(db: Database, key: string, value: Value, event: string): void {
  if (typeof value === "string" ? value !== "" : !value.isExhausted) {
    db.shared.room.reserveBuilt(bytesOf(value));
    db.overwrite(key, value);
    db.notify(typeOf(value), event, key);
  } else if (db.delete(key)) {
    db.notify("generic", "del", key);
  }
}

/** Deletes a key as DEL would, and journals it as DEL. Returns how many keys that removed. */
export function deleteKey(client: Client, key: string): number {
  if (!client.db.delete(key)) return 0;
  client.db.notify("generic", "del", key);
  client.journalAs("DEL", [key]);
  return 1;
}

/** Journals `name key items...` as commands short enough for any replica's input buffer. */
export function journalInBatches(client: Client, name: string, key: string, items: readonly string[]): void {
  for (let at = 0; at < items.length; at += JOURNAL_BATCH_LENGTH) {
    client.journalAs(name, [key, ...items.slice(at, at + JOURNAL_BATCH_LENGTH)]);
  }
}
