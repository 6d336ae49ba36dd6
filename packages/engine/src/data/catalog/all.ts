import type { SubkeyExpirer } from "../keyspace/keyspace.js";
import type { Container, CoreTypeName, Value } from "../keyspace/value.js";
import type { DataType } from "./data-type.js";
import { HASH } from "./hash.js";
import { LIST } from "./list.js";
import { MODULE_VALUE } from "./module-value.js";
import { SET } from "./set.js";
import { SORTED_SET } from "./sorted-set.js";
import { STREAM } from "./stream.js";
import { STRING } from "./string.js";

type ValueOf<Name> = (Container & { readonly type: Name }) | (Name extends "string" ? string : never);

/** The compiler refuses this if a `CoreTypeName` has no entry, or has the entry of another type. */
export const DATA_TYPES: { readonly [Name in CoreTypeName]: DataType<ValueOf<Name>> } = {
  string: STRING,
  list: LIST,
  set: SET,
  zset: SORTED_SET,
  hash: HASH,
  stream: STREAM,
};

/** The result is typed for any value, but its methods accept only values of the same type as this one. */
export function dataTypeOf(value: Value): DataType<Value> {
  return typeof value === "string" ? STRING : (DATA_TYPES[value.type as CoreTypeName] ?? MODULE_VALUE);
}

export const expireSubkeys: SubkeyExpirer = (db, key, value, limit) => {
  const count = dataTypeOf(value).expireSubkeys?.(db, key, value, limit);
  if (!count) throw new Error("A value says that a subkey is due, and has none to remove");
  return count;
};
