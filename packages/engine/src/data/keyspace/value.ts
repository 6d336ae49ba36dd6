import { stringBytes } from "../../base/text/bytes.js";

/** Each has one entry in `DATA_TYPES`, which the compiler asks for. */
export type CoreTypeName = "string" | "list" | "set" | "zset" | "hash" | "stream";
/** Any other name is that of a module's type. */
export type TypeName = CoreTypeName | (string & {});

/** A value that changes in place, through its type's editor. */
export interface Container {
  readonly type: TypeName;
  /** What OBJECT ENCODING says: Redis's name for the nearest form. */
  readonly encoding: string;
  /** An estimate of the memory that it holds, kept up to date by its mutators. */
  readonly bytes: number;
  /** Whether its key goes once a command has left it like this: true of every empty collection but a stream. */
  readonly isExhausted: boolean;
  /**
   * A small container can be one string, which the key table then stores bare. Each look-up wraps that in a new
   * container, so a command must not hold two for one key and change either. `packedForm` says how to wrap it.
   */
  readonly packedText?: string;
  readonly packedForm?: number;
  /** The oldest RDB version that can hold it, if Redis 7.0's cannot. Such a container is never packed. */
  readonly rdbVersion?: 12 | 13 | 14;
  /** When the first of its subkeys, such as a hash's fields or a stream's receipts, expires. Only a container with an `rdbVersion` has any. */
  readonly nextExpiryMs?: number;
  /** True of a `ModuleValue`. */
  readonly isFromModule?: boolean;
  clone(): Container;
}

/** The key table has this many bits for a form. 0 stands for a plain string. */
export const PACKED_FORM_BITS = 3;
const wrappers: ((text: string) => Value)[] = [(text) => text];

/** Returns the number for `packedForm`. */
export function definePackedForm(wrap: (text: string) => Container): number {
  if (wrappers.length === 1 << PACKED_FORM_BITS) throw new Error("There are too many packed forms");
  return wrappers.push(wrap) - 1;
}

export const wrapPacked = (form: number, text: string): Value => wrappers[form](text);

export type ContainerClass<T extends Container> = new () => T;

/** A string that is only ever replaced whole is stored bare, which saves a third of a small key's memory. */
export type Value = string | Container;

export const typeOf = (value: Value): TypeName => (typeof value === "string" ? "string" : value.type);
export const rdbVersionOf = (value: Value) => (typeof value === "string" ? undefined : value.rdbVersion);
export const bytesOf = (value: Value): number => (typeof value === "string" ? stringBytes(value) : value.bytes);
