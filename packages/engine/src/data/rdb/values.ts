import { DATA_TYPES, dataTypeOf } from "../catalog/all.js";
import type { RdbReader } from "../catalog/data-type.js";
import type { ModuleType } from "../catalog/module-value.js";
import { type RdbVersion, TYPE, UnknownRdbType, VALKEY_TYPES, VALKEY_VERSION_MIN } from "../codec/format.js";
import type { Input, Reading } from "../codec/input.js";
import { readModuleType } from "../codec/modules.js";
import type { Output } from "../codec/output.js";
import type { Value } from "../keyspace/value.js";

const READERS: Readonly<Record<number, RdbReader | undefined>> = Object.fromEntries(
  Object.values(DATA_TYPES).flatMap(({ readers }) => Object.entries(readers)),
);

/**
 * Reads a value of the type that its record's first byte gave. Returns undefined for an empty collection, which no key
 * may hold. An RDB version newer than ours is no error in itself: only an unknown type is.
 */
export function readValue(
  input: Input,
  firstByte: number,
  version: number,
  moduleTypes: readonly ModuleType[],
): Reading<Value | undefined> {
  const isValkeys = version >= VALKEY_VERSION_MIN && firstByte > TYPE.stream3;
  const type = isValkeys ? VALKEY_TYPES + firstByte : firstByte;
  if (type === TYPE.module || type === TYPE.earlyModule) return readModuleValue(input, type, moduleTypes);
  return READERS[type]?.(input) ?? refuse(type);
}

function* readModuleValue(input: Input, type: number, moduleTypes: readonly ModuleType[]): Reading<Value | undefined> {
  const { name, encoding } = yield* input.once(() => readModuleType(input));
  const moduleType = moduleTypes.find((known) => known.name === name);
  if (moduleType === undefined)
    throw new UnknownRdbType(`its type is ${name}, which comes from a module that Onelane does not have`);
  const read = type === TYPE.module ? moduleType.readers[encoding] : undefined;
  if (read === undefined)
    throw new UnknownRdbType(`its type is ${name} in encoding ${encoding}, which Onelane does not know`);
  return yield* read(input);
}

function refuse(type: number): never {
  if (type === TYPE.array) throw new UnknownRdbType("its type is array, which Onelane does not have");
  const owner = type < VALKEY_TYPES ? "Redis" : "Valkey";
  throw new UnknownRdbType(`its type is ${owner}'s number ${type % VALKEY_TYPES}, which Onelane does not know`);
}

export const rdbTypeOf = (value: Value, version: RdbVersion): number => dataTypeOf(value).rdbType(value, version);

/** Collections are written in the plain forms, which Redis packs as it loads them. */
export function writeValue(output: Output, value: Value, version: RdbVersion): void {
  for (const _ of dataTypeOf(value).write(output, value, version));
}
