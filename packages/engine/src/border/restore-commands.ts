import type { RdbVersion } from "../data/codec/format.js";
import type { Keyspace } from "../data/keyspace/keyspace.js";
import type { Value } from "../data/keyspace/value.js";
import { dumpValue } from "../data/rdb/payload.js";
import { Hash } from "../data/types/hash/hash.js";

export interface RestoreChoice {
  /** `expiryMs` is when the key is gone, which may be never. By default every key is wanted. */
  readonly isWanted?: (dbIndex: number, key: string, expiryMs: number) => boolean;
  readonly keepsExpiry?: boolean;
}

/** A hash is gone once its last field has expired. */
function lastFieldExpiryMs(value: Value): number {
  if (!(value instanceof Hash) || value.expiries === undefined) return Infinity;
  let lastMs = 0;
  for (let at = 0; at < value.size; at++) lastMs = Math.max(lastMs, value.expiryOf(value.keyAt(at)) ?? Infinity);
  return lastMs;
}

function withoutFieldExpiries(value: Value): Value {
  if (!(value instanceof Hash) || value.expiries === undefined) return value;
  const copy = value.clone();
  copy.expiries = undefined;
  return copy;
}

/** The commands that put keys back as they are now, over any of the same names. Do not change the data meanwhile. */
export function* restoreCommands(
  { databases }: Keyspace,
  version: RdbVersion,
  { isWanted, keepsExpiry = true }: RestoreChoice = {},
): Generator<string[]> {
  for (const { index, table } of databases) {
    let isSelected = false;
    for (let row = 0; row < table.size; row++) {
      const [key, expiryMs] = [table.keyAt(row), table.expiryAt(row)];
      const value = table.valueAt(row);
      if (isWanted?.(index, key, Math.min(Number(expiryMs ?? Infinity), lastFieldExpiryMs(value))) === false) continue;
      if (!isSelected) yield ["SELECT", String(index)];
      isSelected = true;
      const payload = dumpValue(keepsExpiry ? value : withoutFieldExpiries(value), version);
      yield ["RESTORE", key, String((keepsExpiry && expiryMs) || 0), payload, "REPLACE", "ABSTTL"];
    }
  }
}
