import type { SubkeyExpirer } from "../keyspace/keyspace.js";
import type { Container, TypeName, Value } from "../keyspace/value.js";
import type { DataType, Module } from "./data-type.js";
import { HASH } from "./hash.js";
import { JSON_DOCUMENT } from "./json.js";
import { LIST } from "./list.js";
import { SET } from "./set.js";
import { SORTED_SET } from "./sorted-set.js";
import { STREAM } from "./stream.js";
import { STRING } from "./string.js";

type ValueOf<Name> = (Container & { readonly type: Name }) | (Name extends "string" ? string : never);

/** The compiler refuses this if a `TypeName` has no entry, or has the entry of another type. */
export const DATA_TYPES: { readonly [Name in TypeName]: DataType<ValueOf<Name>> } = {
  string: STRING,
  list: LIST,
  set: SET,
  zset: SORTED_SET,
  hash: HASH,
  stream: STREAM,
  "ReJSON-RL": JSON_DOCUMENT,
};

/** By the name of each one's type. */
export const MODULES: ReadonlyMap<string, Module> = new Map(
  Object.entries(DATA_TYPES).flatMap(([name, { module }]) => (module ? [[name, module] as const] : [])),
);

/** Give its methods only the value that it was asked for. */
export function dataTypeOf(value: Value): DataType<Value> {
  return typeof value === "string" ? STRING : DATA_TYPES[value.type];
}

export const expireSubkeys: SubkeyExpirer = (db, key, value, limit) => {
  const count = dataTypeOf(value).expireSubkeys?.(db, key, value, limit);
  if (!count) throw new Error("A value says that a subkey is due, and has none to remove");
  return count;
};
