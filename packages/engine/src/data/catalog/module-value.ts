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
  /** The readers, by the encoding version that a record states after the type's name. */
  readonly readers: Readonly<Record<number, RdbReader | undefined>>;
}

/** A value of a module's type. It can save itself, so only loading has to look up the `ModuleType`. */
export interface ModuleValue extends Container {
  readonly isFromModule: true;
  /** Works like `DataType.write`. It must write the type's name first, as `writeModuleString` does. */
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
