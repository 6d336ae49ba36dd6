import { dataTypeOf } from "../../data/catalog/all.js";
import { MODULE_VALUE } from "../../data/catalog/module-value.js";
import { LATEST_VERSION } from "../../data/codec/format.js";
import type { Keyspace } from "../../data/keyspace/keyspace.js";
import { dumpValue } from "../../data/rdb/payload.js";
import { digestOfKey } from "../../lane/monitoring/digest.js";

export interface KeyContent {
  readonly key: string;
  readonly db: number;
  /** Equal for equal values, however they are encoded. It covers whether the key expires, but not when. */
  readonly fingerprint: string;
  /** The value, if it is a plain string. */
  readonly text: string | undefined;
}

/** Describes every key, so that the data of two runs can be compared. */
export function contentsOf({ databases }: Keyspace): KeyContent[] {
  return databases.flatMap((db) =>
    Array.from({ length: db.table.size }, (_, row) => {
      const [key, value] = [db.table.keyAt(row), db.table.valueAt(row)];
      // Redis's digest does not look into the values of modules.
      const payload = dataTypeOf(value) === MODULE_VALUE ? dumpValue(value, LATEST_VERSION) : "";
      const text = typeof value === "string" ? value : undefined;
      return { key, db: db.index, fingerprint: digestOfKey(db, key) + payload, text };
    }),
  );
}
