// What a host's command needs of the keyspace to move keys to another server.

import { STRING_BYTES_MAX } from "../base/text/bytes.js";
import { PORTABLE_VERSION } from "../data/codec/format.js";
import { bytesOf } from "../data/keyspace/value.js";
import { dumpValue } from "../data/rdb/payload.js";
import type { Client } from "../lane/dispatch/client.js";
import type { HostClient } from "../lane/dispatch/host-client.js";

/** A payload is held once as a string, and once in the request that carries it. */
const COPIES_OF_A_PAYLOAD = 2;

/** RESTORE's arguments for a key, with the time that it has left. Throws OOM if there is no room for them. */
export function restoreArgs(client: HostClient, key: string): [key: string, ttl: string, payload: string] | undefined {
  const { db, lane } = client as Client;
  db.countRead(key);
  const value = db.get(key);
  if (value === undefined) return undefined;
  lane.memory.reserveScratch(COPIES_OF_A_PAYLOAD * Math.min(bytesOf(value), STRING_BYTES_MAX));
  const expiryMs = db.expiryOf(key);
  const ttlMs = expiryMs === undefined ? 0n : BigInt(expiryMs) - BigInt(lane.nowMs);
  // RESTORE takes 0 to mean no expiry, so a key in its last millisecond is sent with 1.
  const isDue = expiryMs !== undefined && ttlMs < 1n;
  return [key, String(isDue ? 1 : ttlMs), dumpValue(value, PORTABLE_VERSION)];
}

/** Deletes keys, and journals a DEL in place of the running command. */
export function deleteMovedKeys(hostClient: HostClient, keys: readonly string[]): void {
  const client = hostClient as Client;
  const deleted: string[] = [];
  for (const key of keys) {
    if (!client.db.delete(key)) continue;
    client.db.notify("generic", "del", key);
    deleted.push(key);
  }
  if (deleted.length > 0) client.journalAs("DEL", deleted);
}
