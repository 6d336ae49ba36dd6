import { DATA_TYPES, dataTypeOf } from "../catalog/all.js";
import type { RdbReader } from "../catalog/data-type.js";
import { check, OPCODE, RdbError, type RdbVersion, TYPE } from "../codec/format.js";
import type { Input, Reading } from "../codec/input.js";
import type { Output } from "../codec/output.js";
import type { Value } from "../keyspace/value.js";

export const MODULE_DATA = "it holds data of a Redis module, and Onelane has no modules";

const READERS: Readonly<Record<number, RdbReader | undefined>> = Object.fromEntries(
  Object.values(DATA_TYPES).flatMap(({ readers }) => Object.entries(readers)),
);

/** Reads a value of the type that its record's first byte gave. Undefined for an empty collection, which no key may hold. */
export function readValue(input: Input, type: number): Reading<Value | undefined> {
  const read = READERS[type];
  if (read !== undefined) return read(input);
  check(type !== TYPE.module && type !== TYPE.earlyModule, MODULE_DATA);
  throw new RdbError(`a record has the unknown type ${type}`);
}

export const rdbTypeOf = (value: Value, version: RdbVersion): number => dataTypeOf(value).rdbType(value, version);

/** Collections are written in the plain forms, which Redis packs as it loads them. */
export function writeValue(output: Output, value: Value, version: RdbVersion): void {
  for (const _ of dataTypeOf(value).write(output, value, version, false));
}

export function writeLibraries(output: Output, sources: readonly string[]): void {
  for (const source of sources) {
    output.byte(OPCODE.library);
    output.string(source);
  }
}
