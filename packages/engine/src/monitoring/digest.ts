import { createHash } from "node:crypto";
import { dataTypeOf } from "../catalog/all.js";
import type { Database } from "../keyspace/database.js";
import type { Keyspace } from "../keyspace/keyspace.js";
import { typeOf, type Value } from "../keyspace/value.js";
import { ABSENT } from "../structures/dict.js";

const DIGEST_BYTES = 20;

/** Hashes a set of records. The order in which they are added makes no difference. */
class Digest {
  private readonly sum = Buffer.alloc(DIGEST_BYTES);

  add(words: readonly (string | number)[]): void {
    const hash = createHash("sha1");
    for (const word of words.map(String)) hash.update(`${word.length}:`).update(word, "latin1");
    for (const [at, byte] of hash.digest().entries()) this.sum[at] ^= byte;
  }

  toString(): string {
    return this.sum.toString("hex");
  }
}

function digestOf(value: Value): string {
  const digest = new Digest();
  digest.add([typeOf(value), "", ""]);
  dataTypeOf(value).digest(value, (words) => digest.add(words));
  return digest.toString();
}

/** All zeros for a key that is absent. */
export function digestOfKey({ table }: Database, key: string): string {
  const row = table.find(key);
  return row === ABSENT ? new Digest().toString() : digestOf(table.valueAt(row));
}

/** As in Redis, it covers whether a key expires but not when, and is all zeros if there are no keys. */
export function digestOfKeyspace({ databases }: Keyspace): string {
  const digest = new Digest();
  for (const { index, table } of databases) {
    for (let row = 0; row < table.size; row++) {
      digest.add([index, table.keyAt(row), digestOf(table.valueAt(row)), Number(table.expiryAt(row) !== undefined)]);
    }
  }
  return digest.toString();
}
