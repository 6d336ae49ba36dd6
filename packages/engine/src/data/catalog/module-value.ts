import type { Freeze } from "../../base/structures/freeze.js";
import type { Digest } from "../codec/digest.js";
import { TYPE } from "../codec/format.js";
import type { Output, Writing } from "../codec/output.js";
import type { Container } from "../keyspace/value.js";
import { type DataType, FROM_CONTAINER, type RdbReader } from "./data-type.js";

/** A data type that a module brings. */
export interface ModuleType {
  /** What TYPE says of its values. RDB needs exactly nine letters, digits, `-` or `_`. */
  readonly name: string;
  /** By the version of the encoding that a record states after the type's name. */
  readonly readers: Readonly<Record<number, RdbReader | undefined>>;
}

/** A value of such a type. It saves itself, so only loading has to look the type up. */
export interface ModuleValue extends Container {
  readonly isFromModule: true;
  /** As `DataType.write`. It starts with the type's name, as `writeModuleString` does. */
  write(output: Output, freeze?: Freeze): Writing;
  /** Without this, DEBUG DIGEST covers only the key, its type and whether it expires. */
  digest?(digest: Digest): void;
}

/** Redis treats the types of all modules alike. */
export const MODULE_VALUE: DataType<ModuleValue> = {
  ...FROM_CONTAINER,
  eventLetter: "d",
  objectType: 5,
  digest: (value, digest) => value.digest?.(digest),
  rdbType: () => TYPE.module,
  write: (output, value, _version, freeze) => value.write(output, freeze),
  readers: {},
};
