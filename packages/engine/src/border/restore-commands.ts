import type { RdbVersion } from "../data/codec/format.js";
import type { Keyspace } from "../data/keyspace/keyspace.js";
import { dumpValue } from "../data/rdb/payload.js";

export interface RestoreChoice {
  /** `expiryMs` is infinite for a key that does not expire. By default every key is wanted. */
  readonly isWanted?: (dbIndex: number, key: string, expiryMs: number) => boolean;
  readonly keepsExpiry?: boolean;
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
      if (isWanted?.(index, key, Number(expiryMs ?? Infinity)) === false) continue;
      if (!isSelected) yield ["SELECT", String(index)];
      isSelected = true;
      const payload = dumpValue(table.valueAt(row), version);
      yield ["RESTORE", key, String((keepsExpiry && expiryMs) || 0), payload, "REPLACE", "ABSTTL"];
    }
  }
}
