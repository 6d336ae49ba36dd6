import { ABSENT } from "../../base/structures/dict.js";
import { dataTypeOf } from "../../data/catalog/all.js";
import { Digest } from "../../data/codec/digest.js";
import type { Database } from "../../data/keyspace/database.js";
import type { ReadonlyKeyTable } from "../../data/keyspace/key-table.js";
import type { Keyspace } from "../../data/keyspace/keyspace.js";

/** As in Redis, the digest covers whether the key expires, but not when. */
function addValue(digest: Digest, table: ReadonlyKeyTable, row: number): Digest {
  const value = table.valueAt(row);
  const dataType = dataTypeOf(value);
  dataType.digest(value, digest.mixNumber(dataType.objectType));
  return table.expiryAt(row) === undefined ? digest : digest.xor("!!expire!!");
}

/** The digest of an absent key is all zeros. */
export function digestOfKey({ table }: Database, key: string): string {
  const row = table.find(key);
  return String(row === ABSENT ? new Digest() : addValue(new Digest(), table, row));
}

/** The digest of an empty keyspace is all zeros. */
export function digestOfKeyspace({ databases }: Keyspace): string {
  const digest = new Digest();
  for (const { index, table } of databases) {
    if (table.size > 0) digest.mixNumber(index);
    for (let row = 0; row < table.size; row++)
      digest.xor(addValue(new Digest().mix(table.keyAt(row)), table, row).bytes);
  }
  return String(digest);
}
